import json
import shutil
import subprocess
import sys
from os import environ

from tests.histories import snapshot_of
from tests.report.samples import MARKUP, losing
from tests.verify.browser import needs_browser

# In a process of its own, since Playwright's loop cannot share a thread with that of other tests.
LOOK = """
import json, sys
from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=sys.argv[2]).new_page(bypass_csp=True, offline=True)
    seen = {"requests": [], "too_wide_at": []}
    page.on("request", lambda request: seen["requests"].append(request.url[:5]))
    page.goto(sys.argv[1])
    for width in (1200, 390):
        page.set_viewport_size({"width": width, "height": 800})
        seen["too_wide_at"] += [width] * page.evaluate("document.documentElement.scrollWidth > innerWidth")
    seen |= page.evaluate('''({
        title: document.title,
        text: document.body.innerText,
        scripts: document.scripts.length,
        pictures: [...document.images].map(image => image.naturalWidth),
        bars: document.querySelectorAll("svg rect").length,
    })''')
    print(json.dumps(seen))
"""


@needs_browser
def test_a_script_in_a_request_is_shown_and_never_run(cli, tmp_path):
    """The page's own content security policy is switched off, so this tests the escaping alone."""
    with snapshot_of(tmp_path, losing(MARKUP, model=MARKUP)) as snapshot:
        path = snapshot.path
    assert cli("report", path, "--render", "--out", tmp_path / "report.html").status == 0
    browser = shutil.which(environ.get("REFINE_REPLAY_BROWSER") or "chromium")
    command = [sys.executable, "-c", LOOK, (tmp_path / "report.html").as_uri(), browser]
    seen = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    assert (seen["title"], seen["scripts"]) == ("Incident report: shop", 0)
    assert f"“{MARKUP}”" in seen["text"]
    assert set(seen["requests"]) <= {"file:", "data:"}
    assert (seen["bars"], seen["too_wide_at"]) == (4, [])
    assert len(seen["pictures"]) == 2 and all(seen["pictures"])
    assert "Before, v3: ✓ opens" in seen["text"] and "After, v4" in seen["text"]

    assert cli("report", path, "--format=html").out.count("data:image/png") == 2
    assert "data:image/png" not in cli("report", path, "--format=html", "--redact").out
