"""Apps that are built with real Vite in the sandbox, and then opened in real Chromium."""

import pytest

from refine_replay.model.fields import omitted
from refine_replay.store import Snapshot
from refine_replay.verify.render import Render, Renders
from refine_replay.verify.render.bisection import MOST_UNVERIFIED, bisect
from refine_replay.verify.toolchain import Toolchain
from tests.verify.browser import needs_browser
from tests.verify.tools import LENT, edited, line_of, needs_packages, package
from tests.verify.vite_app import HOME, VITE

IN_HOME = "  // home\n"


@pytest.fixture
def built(tmp_path, renderer):
    with Snapshot(tmp_path / "s.db", create=True) as snapshot:
        yield lambda fields: Renders(snapshot, renderer, Toolchain(lent=LENT)).render(fields, "shop")


@needs_browser
@needs_packages
class TestBuilt:
    def test_a_healthy_app_opens_through_its_router_with_no_pictures_kept(self, built):
        fields = edited(
            VITE, ("export default function Home", "import './logo.png';\nexport default function Home")
        )
        render = built(fields | {"src/logo.png": omitted("binary")})
        assert (render.verdict, render.errors, render.console_errors) == ("ok", (), ())

    @pytest.mark.parametrize(
        ("code", "message"),
        [
            ("  undefined.slots;\n", "TypeError: Cannot read properties of undefined"),
            (
                "  useEffect(() => void setTimeout(() => { throw new Error('late') }, 4000), []);\n",
                "Error: late",
            ),
            ("  const = 1;\n", "The build fails: "),
        ],
    )
    def test_an_error_is_at_its_line_of_the_source(self, built, code, message):
        render = built(edited(VITE, (IN_HOME, code)))
        [error] = render.errors
        assert (render.verdict, error.field, error.line) == ("broken", HOME, line_of(VITE, HOME, IN_HOME))
        assert error.message.startswith(message)

    def test_an_app_that_stays_blank_is_broken(self, built):
        render = built(edited(VITE, (IN_HOME, "  return null;\n")))
        assert (render.verdict, render.errors[0].field) == ("broken", "index.html")

    def test_an_app_is_mounted_under_its_own_base_and_needs_no_build_script(self, built):
        fields = edited(
            VITE,
            ("plugins:", "base: '/shop/', plugins:"),
            ("<BrowserRouter>", "<BrowserRouter basename='/shop'>"),
        )
        reloading = "  if (location.pathname != '/shop/home/2') location.href = '/shop/home/2';\n"
        assert built(edited(fields, (IN_HOME, reloading)) | package(["react"], dev="vite")).verdict == "ok"

    def test_a_setting_that_the_build_lacks_is_not_the_apps_fault(self, built):
        fields = edited(VITE, (IN_HOME, "  new URL(import.meta.env.VITE_API);\n"))
        assert "VITE_API" in built(fields).reason
        assert built(fields | {".env": "VITE_API=no address"}).verdict == "broken"

    @pytest.mark.parametrize(("script", "verdict"), [("gptengineer.js", "broken"), ("maps.js", "unverified")])
    def test_an_outside_script_excuses_an_error_unless_the_builder_added_it(
        self, built, listener, script, verdict
    ):
        tag = f'<script src="http://127.0.0.1:{listener.port}/{script}"></script><script'
        assert built(edited(VITE, ("<script", tag), (IN_HOME, "  window.maps.draw();\n"))).verdict == verdict
        assert not listener.was_reached()

    def test_a_package_that_is_lacking_is_unverified(self, built):
        render = built(
            edited(VITE, ("export default function Home", "import 'left-pad';\nexport default function Home"))
        )
        assert (render.verdict, "lacks left-pad" in render.reason) == ("unverified", True)


def searched(verdicts):
    """One letter for each version, newest first: ok, broken or unverified."""
    known, words = {}, {"o": "ok", "b": "broken", "u": "unverified"}
    while (found := bisect(range(len(verdicts)), known)).next is not None:
        assert found.next not in known
        known[found.next] = Render(words[verdicts[found.next]])
    return (found.first_broken, found.last_open, found.between), len(known)


@pytest.mark.parametrize("broken", [1, 2, 7, 300, 999])
def test_bisection_finds_the_first_version_that_does_not_open_in_few_renders(broken):
    found, renders = searched("b" * broken + "o" * (1000 - broken))
    assert (found, renders <= 21) == ((broken - 1, broken, 0), True)


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ("obb", (None, 0, 0)),
        ("ubo", (None, None, 0)),
        ("bbbb", (3, None, 0)),
        ("bubbuuoo", (3, 6, 2)),
        ("bboooooobbbbbbbbbbbbbbbo", (1, 2, 0)),
    ],
)
def test_bisection_says_what_it_could_not_tell(verdicts, expected):
    assert searched(verdicts)[0] == expected


def test_bisection_gives_up_on_a_run_of_unverified_versions():
    assert searched("b" + "u" * 500) == ((0, None, 500), 1 + MOST_UNVERIFIED)
