"""Where an app stopped opening, in words."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from refine_replay.wording import plural

if TYPE_CHECKING:
    from refine_replay.verify.render import Render
    from refine_replay.verify.render.bisection import Bisection


def bisection_words(found: "Bisection", renders: "Mapping[int, Render]", name: Callable[[int], str]) -> str:
    """Of a search that is over. `name` gives a version's id."""
    if found.first_broken is None:
        return f"{name(found.start)} {renders[found.start].words.replace('unverified', 'is unverified', 1)}."
    broken, error = name(found.first_broken), renders[found.first_broken].errors[0]
    if found.between:
        opens = f", and {name(found.last_open)} before those opens" if found.last_open else ""
        return f"{broken} does not open: {error}. Unverified: the {plural(found.between, 'version')} before it{opens}."
    before = (
        f"{name(found.last_open)} before it opens" if found.last_open else "There is no version before it"
    )
    return f"{broken} is the first version that does not open: {error}. {before}."
