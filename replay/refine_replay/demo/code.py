"""The code of the synthetic apps: a core, features that plug into it, and the edits that are made to them."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from random import Random
from typing import Any

_BLANK = re.compile(r"\{\{(\w+)\}\}")
_FUNCTION = re.compile(r"^(function (\w+)\([^\n]*\{\n).*?^\}\n", re.MULTILINE | re.DOTALL)
_LAST_LINE = "start();\n"
_PLACES = {"form": ('<button id="submit">', "{}\n    "), "toolbar": ("</nav>", "  {}\n  ")}
_PLACES["panel"] = ("</main>", "  {}\n")

_TAGLINES = ("Book ahead and skip the queue", "Open six days a week", "Family run since 1998", "See you soon")
_HEADING = (
    "// Booking form ",
    "// Guests can now mention allergies when they book.\n",
    "// The form is checked before a booking is saved, and problems are shown in the page.\n",
    "// Everything else works as it did before.\n",
    "// No library is needed.\n",
)
_BUTTONS = ("Send", "Confirm", "Reserve my place", "Continue", "Done")


@dataclass(frozen=True, slots=True)
class Feature:
    request: str
    js: str
    css: str
    html: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Code:
    """One version of an app. `noun` is what its customers make: a booking, an order."""

    noun: str
    html: str
    css: str
    js: str

    def adding(self, feature: Feature) -> "Code":
        html = self.html
        for landmark, markup in feature.html:
            html = html.replace(landmark, markup + landmark, 1)
        return Code(self.noun, html, self.css + feature.css, self.adding_script(feature.js).js)

    def adding_script(self, script: str) -> "Code":
        return self.with_js(f"{self.js.removesuffix(_LAST_LINE)}{script}\n{_LAST_LINE}")

    def removing(self, feature: Feature) -> "Code":
        html = self.html
        for _, markup in feature.html:
            html = html.replace(markup, "", 1)
        return Code(
            self.noun, html, self.css.replace(feature.css, ""), self.js.replace(feature.js + "\n", "")
        )

    def with_js(self, js: str) -> "Code":
        return Code(self.noun, self.html, self.css, js)


def first_version(app: str, noun: str, title: str) -> Code:
    words = {"app": app, "noun": noun, "title": title}
    return Code(noun, **{name: _fill(text, words) for name, text in parts("core").items()})


@cache
def features(noun: str) -> dict[str, Feature]:
    """Every feature by name, worded for one trade."""
    found = {}
    for name, part in {**parts("features"), **parts("families")}.items():
        for variant in part.get("variants", [{}]):
            words = {key: _fill(word, {"noun": noun}) for key, word in variant.items()} | {"noun": noun}
            text = {key: _fill(value, words) for key, value in part.items() if key != "variants"}
            html = tuple((mark, wrap.format(text[at])) for at, (mark, wrap) in _PLACES.items() if at in text)
            css = text["css"] + "\n" if "css" in text else ""
            key = f"{variant['key']} {name}" if variant else name
            found[key] = Feature(text["request"], text["js"], css, html)
    return found


@lru_cache(maxsize=256)
def answer(name: str, noun: str) -> str:
    return _fill(parts("answers")[name], {"noun": noun})


def restyled(code: Code, random: Random) -> tuple[str, Code]:
    """A request for a small change to the look or the wording, and the code that grants it."""
    match random.randrange(5):
        case 0:
            words = random.choice([line for line in _TAGLINES if line not in code.html])
            html = _set(code.html, 'id="tagline">', words, "<")
            return f'Change the line under the title to "{words}"', replace(code, html=html)
        case 1:
            words = random.choice([label for label in _BUTTONS if f">{label}<" not in code.html])
            html = _set(code.html, 'id="submit">', words, "<")
            return f'The button should say "{words}"', replace(code, html=html)
        case 2:
            request, name, value = "Try rounder corners", "--radius: ", f"{random.uniform(4, 18):.1f}px"
        case 3:
            request, name, value = "Adjust the spacing a little", "--gap: ", f"{random.uniform(8, 24):.1f}px"
        case _:
            value = f"#{random.randrange(1 << 24) & 0x7F7F9F:06x}"
            request, name = f"Use our brand colour, {value}", "--accent: "
    return request, replace(code, css=_set(code.css, name, value, ";"))


def retimed(code: Code, random: Random) -> tuple[str, Code]:
    """The smallest change to the JavaScript."""
    wait = random.randrange(20, 120) * 100
    js = _set(code.js, "NOTICE_MILLISECONDS = ", str(wait), ";")
    return f"Show the thank-you message for {wait / 1000:g} seconds", code.with_js(js)


def hollowed(js: str, share: float) -> str:
    """Empty the functions, last first, until `share` of the size is left. Every name stays."""
    for function in reversed(list(_FUNCTION.finditer(js))):
        if len(js) <= share * function.endpos:
            break
        js = f"{js[: function.start()]}{function[1]}  // as before\n}}\n{js[function.end() :]}"
    return js


def renamed(js: str) -> str:
    """Give every function a snake_case name with the app's prefix."""
    names = "|".join(function[2] for function in _FUNCTION.finditer(js))
    return re.sub(rf"\b(?:{names})\b", lambda name: "app_" + re.sub("([A-Z])", r"_\1", name[0]).lower(), js)


def headed(js: str, size: int) -> str:
    """Head the code with a model's comments, as many as bring it to exactly `size` characters."""
    title, *notes = _HEADING
    room, heading = size - len(js) - len(title) - 2, ""
    for note in notes:
        heading += note if len(heading + note) <= room else ""
    return f"{title}{'-' * (room - len(heading))}\n{heading}\n{js}"


def _set(text: str, before: str, value: str, after: str) -> str:
    start = text.index(before) + len(before)
    return text[:start] + value + text[text.index(after, start) :]


def _fill(template: str, words: Mapping[str, str]) -> str:
    def word(blank: re.Match[str]) -> str:
        value = words[blank[1].lower()]
        return value if blank[1].islower() else value[0].upper() + value[1:]

    return _BLANK.sub(word, template)


@cache
def parts(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "parts" / f"{name}.toml").read_text(encoding="utf-8"))
