"""The ways in which a synthetic refine loses an app: each gives the code published, and the attempts."""

from typing import TypeAlias

from refine_replay.demo.code import Code, answer, features, first_version, hollowed, renamed
from refine_replay.demo.recorder import NO_ALERT, attempt
from refine_replay.model.records import Attempt

Loss: TypeAlias = tuple[Code, list[Attempt]]


def patch(code: Code, js: str = "") -> Loss:
    """One new function and a call to one that exists nowhere, in place of all the JavaScript."""
    left = code.with_js(js or answer("patch", code.noun))
    return left, [attempt(code, left)]


def retry_on_fragment(code: Code, js: str = "") -> Loss:
    """A fragment is rejected and becomes the base, so the retry makes a small valid app of it."""
    fragment = code.with_js(answer("fragment", code.noun))
    left = code.with_js(js or answer("small", code.noun))
    return left, [attempt(code, fragment, NO_ALERT), attempt(fragment, left)]


def retried_patch(code: Code) -> Loss:
    return retry_on_fragment(code, answer("patch", code.noun))


def short_rewrite(code: Code, js: str = "") -> Loss:
    """A much smaller app, page included, on the first attempt."""
    bare = first_version("app", code.noun, f"New {code.noun}")
    left = Code(code.noun, bare.html, code.css, js or answer("small", code.noun))
    return left, [attempt(code, left)]


def partial_rewrite(code: Code, share: float, renames: bool = False) -> Loss:
    """The newest features are left out until `share` of the script is left: a loss near the thresholds."""
    left = code
    for feature in sorted(features(code.noun).values(), key=lambda each: -code.js.find(each.js)):
        if feature.js in left.js and len(left.js) > share * len(code.js):
            left = left.removing(feature)
    left = left.with_js(renamed(left.js)) if renames else left
    return left, [attempt(code, left)]


def hollow(code: Code) -> Loss:
    """The names stay and their bodies go, which `names-size` cannot see."""
    left = code.with_js(hollowed(code.js, 0.3))
    return left, [attempt(code, left)]
