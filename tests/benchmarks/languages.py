"""How `substance` judges real files of each language when they are hollowed, cut off, or only commented.

python -m tests.benchmarks.languages REPOSITORY... [--files N] [--misses]
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path
from random import Random

from refine_replay.checks.rules import judge
from refine_replay.model.fields import text_of
from refine_replay.syntax.errors import flaw_of, is_quoted
from refine_replay.syntax.facts import facts_of
from refine_replay.syntax.languages import LANGUAGES, language_of
from tests.benchmarks.repositories import Repository

SIZES = range(1000, 30_000)
# A file with less than this share in its bodies, such as a header or a list of types, has little to empty.
IN_BODIES = 0.3


def emptied(facts, _):
    """Functions, and the rules of a style sheet. Of a page with no script, its sections."""
    kinds = {found.kind for found in facts.declarations}
    wanted = "function" if "function" in kinds else "element" if "element" in kinds else "rule"
    kept, done = [], 0
    for found in facts.declarations:
        if found.kind == wanted and found.body and found.body.start >= done:
            kept += [
                facts.text[done : found.body.start],
                empty_body(facts, facts.text_in(found.body), wanted),
            ]
            done = found.body.end
    output = "".join([*kept, facts.text[done:]])
    return output if len(output) < (1 - IN_BODIES) * len(facts.text) else None


def empty_body(facts, body, kind):
    if kind == "element":
        return body[body.rfind("</") :]
    if facts.language.name in ("python", "ruby"):
        return "pass" if facts.language.name == "python" else ""
    return "{}"


def cut_in_a_call(facts, random):
    """A page or a style sheet with no call is cut inside a tag or a rule."""
    for opening in (r"\w\((?!\))", r"<\w+ |\{\s"):
        places = [found.end() for found in re.finditer(opening, facts.text)]
        if places := [at for at in places if not is_quoted(facts, at - 1)]:
            return facts.text[: random.choice(places)]
    return None


def cut_anywhere(facts, random):
    return facts.text[: random.randrange(1, len(facts.text.rstrip()))]


def commented(facts, _):
    """Above a declaration in the middle of the file."""
    if not (declarations := [found for found in facts.declarations if found.kind != "element"]):
        return f"{facts.text}\n<!-- Reviewed in March. -->\n" if facts.language.embeds else None
    at = facts.text.rfind("\n", 0, declarations[len(declarations) // 2].span.start) + 1
    comment = (
        "# Reviewed in March." if facts.language.name in ("python", "ruby") else "/* Reviewed in March. */"
    )
    return f"{facts.text[:at]}{comment}\n{facts.text[at:]}"


EDITS = {
    "emptied": emptied,
    "cut in a call": cut_in_a_call,
    "cut anywhere": cut_anywhere,
    "commented": commented,
}


def files_by_language(paths, wanted, random):
    files = defaultdict(list)
    for path in paths:
        with Repository(path) as repository:
            version, taken = repository.version("HEAD"), defaultdict(int)
            for field in random.sample(sorted(version), len(version)):
                language = language_of(field)
                is_wanted = language and language.grammar and taken[language] < wanted
                if is_wanted and len(text := text_of(version, field)) in SIZES:
                    files[language].append((field, text))
                    taken[language] += 1
    return files


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--files", type=int, default=40, help="of each language")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()

    random = Random(options.seed)
    files = files_by_language(options.repositories, options.files, random)
    print("| Language |", " | ".join(EDITS), "|")
    for language in (language for language in LANGUAGES if language in files):
        right = defaultdict(list)
        for field, text in random.sample(files[language], min(options.files, len(files[language]))):
            if flaw_of(facts := facts_of(field, text)):
                continue
            for name, edit in EDITS.items():
                if (output := edit(facts, random)) is not None:
                    verdict = judge({field: text}, {field: output}).verdict
                    right[name].append(verdict in (("ok",) if edit is commented else ("broken", "destroyed")))
                    if options.misses and not right[name][-1]:
                        print(f"  {name}: {verdict} {field} {len(text)} to {len(output)} {output[-50:]!r}")
        cells = (f"{sum(right[name])} of {len(right[name])}" for name in EDITS)
        print(f"| {language.name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
