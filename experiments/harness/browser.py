"""A headless Chromium, for scripts that look at a page. It needs the `test` extra."""

import contextlib
import shutil
from collections.abc import Iterator

from playwright.sync_api import Page, sync_playwright

from bioner_tf.core.errors import BionerError

_WINDOW = {"width": 1400, "height": 860}


@contextlib.contextmanager
def browser_tab() -> Iterator[Page]:
    """An empty tab, as large as a laptop's."""
    if not (chromium := shutil.which("chromium")):
        raise BionerError("chromium is not on PATH; install it")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        yield browser.new_page(viewport=_WINDOW)
