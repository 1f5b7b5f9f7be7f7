"""For tests that need real Chromium."""

import shutil
from importlib.util import find_spec
from os import environ

import pytest

needs_browser = pytest.mark.skipif(
    not (find_spec("playwright") and shutil.which(environ.get("REFINE_REPLAY_BROWSER") or "chromium")),
    reason="needs Playwright and Chromium",
)
