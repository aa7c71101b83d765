"""The machine that a measurement was made on."""

import os
import platform
import re
from pathlib import Path


def hardware() -> str:
    """Virtual machines often hide the processor's name, so its family and units are given too."""
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    units = [name for name in ("avx2", "avx512f", "avx512_bf16") if name in fields["flags"].split()]
    traits = ", ".join([f"family {fields['cpu family']}", f"model {fields['model']}", *units])
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    cores = len(os.sched_getaffinity(0))
    return (
        f"{cores} cores of {fields['model name']} ({traits}), {memory:.0f} GiB, {platform.system()}"
    )
