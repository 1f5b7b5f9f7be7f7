"""Take a function or an element out of a real commit and all later ones. Does a graft give the true head back?

Usage: python -m tests.benchmarks.graft_true_head FOLDER_OF_REPOSITORIES [--each N] [--seed TEXT] [--crowded] [--diff]
The commit keeps its real changes, and must pass the rule by itself. The head must have changed the piece's file, and
still have the piece as it was. Every second case gets a placeholder. Pieces are found with tree-sitter alone.
The head is the repository's newest commit. With --crowded, the commit must have changed the piece's file too, and the
head is the last of the next 30 commits that has the piece.
Cases in which a later commit changed or moved one of the imports that are taken out are counted apart: that change
is taken out with them, so nothing that the graft is given shows it.
"""

import argparse
import difflib
import re
from collections import Counter
from pathlib import Path
from random import Random

from refine_replay.checks.rules import judge
from refine_replay.incidents.graft.grafting import Grafting
from refine_replay.model.fields import changed_fields, text_of
from refine_replay.syntax.facts import facts_of
from tests.benchmarks.repositories import Repository

_IMPORT = re.compile(r"(?m)^import (?:type )?(?:(\w+)|\{([^}]*)\}) from .*\n")
_REMARKS = {"function": "// ... keep existing code", "element": "{/* ... keep existing code */}"}


def pieces_of(field, text):
    """Each function or element of 15 to 120 whole lines, with its kind."""
    pending = [passage.root() for _, passage in facts_of(field, text).passages[:1]]
    while pending:
        node = pending.pop()
        for child in node.children if node else ():
            pending.append(child)
            start, end = text.rfind("\n", 0, child.start_byte) + 1, text.find("\n", child.end_byte) + 1
            piece = text[start:end]
            if not 15 <= piece.count("\n") <= 120 or piece.strip() != text[child.start_byte : child.end_byte]:
                continue
            if child.type == "jsx_element" == node.type:
                yield "element", piece
            elif node.type in ("program", "statement_block", "module") and re.match(
                r"\s*(?:export )?(?:async )?(?:function |def |const \w+ = (?:async )?\(.*=>)", piece
            ):
                yield "function", piece


def without(text, piece, remark, takes_blank):
    """Also without the imported names that only the piece uses."""
    indent = piece[: len(piece) - len(piece.lstrip())]
    if not remark and takes_blank and f"{piece}\n" in text:
        piece += "\n"
    text = text.replace(piece, f"{indent}{remark}\n" if remark else "")
    rest, used = set(re.findall(r"\w+", _IMPORT.sub("", text))), set(re.findall(r"\w+", piece))

    def narrowed(found):
        entries = (found[1] or found[2]).split(",")
        kept = [one for one in entries if not one.strip() or one.split()[-1] not in used - rest]
        if not "".join(kept).strip():
            return ""
        trail = found[2][len(found[2].rstrip()) :] if found[2] else ""
        return found[0].replace(found[2], ",".join(kept).rstrip() + trail) if kept != entries else found[0]

    return _IMPORT.sub(narrowed, text)


def imports_in(text):
    """Each imported name, in order, with its statement's `from` clause."""
    return [
        (entry.split()[-1], found[0].rpartition(" from ")[2])
        for found in _IMPORT.finditer(text)
        for entry in (found[1] or found[2]).split(",")
        if entry.strip()
    ]


def is_knowable(parent, head, damaged):
    """Whether later commits left alone the imports that go with the piece. A change to them goes out with them."""
    had, has, left = map(imports_in, (parent, head, damaged))
    return all(
        one in had and {*had[: had.index(one)]} & {*has} == {*has[: has.index(one)]} & {*had}
        for one in has
        if one not in left
    )


def cases_of(repository, pick, count, is_crowded):
    commits = repository.commits()
    newest = repository.version(commits[-1])
    for index in pick.sample(range(1, len(commits) - 1), min(len(commits) - 2, 12 * count)):
        parent, output = repository.version(commits[index - 1]), repository.version(commits[index])
        head = output if is_crowded else newest
        changed = changed_fields(parent if is_crowded else newest, output)
        fields = [one for one in changed if one in parent and one.endswith((".tsx", ".jsx", ".ts", ".js"))]
        pieces = [
            (field, kind, piece)
            for field in (fields[:8] if is_crowded else pick.sample(fields, min(len(fields), 8)))
            for kind, piece in pieces_of(field, text_of(parent, field))
            if all(text_of(side, field).count(piece) == 1 for side in (parent, output, head))
        ]
        if not pieces:
            continue
        field, kind, piece = pick.choice(pieces)
        for commit in commits[index + 1 : index + 31] if is_crowded else ():
            if text_of(version := repository.version(commit), field).count(piece) != 1:
                break
            head = version
        if head[field] != output[field] and not judge(parent, output).blocks:
            yield commits[index], field, kind, piece, parent, output, head
            if not (count := count - 1):
                return


def outcome_of(graft, damaged, head):
    differing = changed_fields(graft.fields, head)
    if not differing:
        return "the true head"
    texts = ["\n".join(text_of(side, field) for field in differing) for side in (graft.fields, head)]
    got, true = ([line for line in text.split("\n") if line.strip()] for text in texts)
    code = [[line for line in _IMPORT.sub("", text).split("\n") if line.strip()] for text in texts]
    words = [sorted(re.findall(r"\w+", text)) for text in texts]
    if code[0] == code[1] and words[0] == words[1]:
        return "the true head, but for blank lines or the order of imports"
    had = Counter(word for field in differing for word in re.findall(r"\w+", text_of(damaged, field)))
    if had - Counter(re.findall(r"\w+", "\n".join([*got, _REMARKS["function"]]))):
        return "LOSES LATER WORK"
    if sorted(got) == sorted(true) and any(one.is_guess for one in graft.restored):
        return "another spot among newer code, called a guess"
    return "WRONG, and exits 0" if graft.is_complete else "not the true head, and exits 3"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path, help="one git directory for each repository")
    parser.add_argument("--each", type=int, default=4, metavar="N", help="cases from each repository")
    parser.add_argument("--crowded", action="store_true", help="only files that the commit itself changed")
    parser.add_argument("--seed", default="reported")
    parser.add_argument(
        "--diff", action="store_true", help="print how each result differs from the true head"
    )
    options = parser.parse_args()

    knowable, unknowable = Counter(), Counter()
    for folder in sorted(one for one in options.corpus.iterdir() if one.is_dir()):
        pick = Random(f"{options.seed} {folder.name}")
        with Repository(folder) as repository:
            for commit, field, kind, piece, parent, output, head in cases_of(
                repository, pick, options.each, options.crowded
            ):
                remark = _REMARKS[kind] if (knowable + unknowable).total() % 2 else ""
                takes_blank = pick.random() < 0.5
                output, damaged = (
                    {**one, field: without(one[field], piece, remark, takes_blank)} for one in (output, head)
                )
                graft = Grafting(parent, output, damaged).graft()
                outcomes = knowable if is_knowable(parent[field], head[field], damaged[field]) else unknowable
                outcomes[outcome := outcome_of(graft, damaged, head)] += 1
                if outcome.startswith("the true head") and not (options.diff and outcome != "the true head"):
                    continue
                print(
                    f"{folder.name} {commit[:8]} {field} {kind} {'with' if remark else 'without'} remark: {outcome}"
                )
                if options.diff:
                    print(f"    piece {piece.strip()[:80]!r}")
                    for left in graft.left[:3]:
                        print(f"    left {left.name}: {left.why}")
                    for one in changed_fields(graft.fields, head):
                        sides = (text_of(side, one).split("\n") for side in (head, graft.fields))
                        print("\n".join(difflib.unified_diff(*sides, one, one, lineterm="", n=1)), flush=True)
    for outcomes, which in ((knowable, "left alone"), (unknowable, "changed")):
        print(f"\n{outcomes.total()} cases in which later commits {which} the piece's imports")
        for outcome, count in outcomes.most_common():
            print(f"{outcome}: {count} ({count / outcomes.total():.1%})")


if __name__ == "__main__":
    main()
