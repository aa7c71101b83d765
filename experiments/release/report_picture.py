"""Take the README's picture of a report. It shows names and counts, and no abstract's text.

python -m experiments.release.report_picture --report=report.html

docs/summaries.md has the commands for that report.
It needs `chromium` on PATH, and the `test` extra.
"""

import io
from pathlib import Path

from absl import flags
from PIL import Image

from bioner_tf.files.output import open_output
from experiments.harness import script
from experiments.harness.browser import browser_tab

_COLOURS = 128  # The file is a third of the size that all colours would give it.


def take_picture(report: str, output: str) -> None:
    """Open the report at its relations, and save what the window shows."""
    with browser_tab() as page:
        page.goto(Path(report).resolve(strict=True).as_uri())
        page.get_by_role("tab", name="Relations").click()
        picture = Image.open(io.BytesIO(page.screenshot()))
    with open_output(Path(output)) as file:
        few = picture.convert("RGB").quantize(_COLOURS, Image.Quantize.FASTOCTREE)
        few.save(file, "PNG", optimize=True)


if __name__ == "__main__":
    flags.DEFINE_string("report", None, "From `bioner summarize`.", required=True)
    flags.DEFINE_string("output", "docs/images/report.png", "The picture.")
    script.run(take_picture)
