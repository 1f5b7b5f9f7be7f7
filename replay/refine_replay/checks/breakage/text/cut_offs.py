"""Check `cut-off`: a field that now stops or starts mid-way."""

import re

from refine_replay.checks import thresholds
from refine_replay.checks.breakage.text.damage import TextFault
from refine_replay.checks.edit import Change, Edit
from refine_replay.syntax.errors import flaw_of
from refine_replay.syntax.facts import Facts, facts_of
from refine_replay.syntax.flaws import Flaw
from refine_replay.syntax.tags import open_elements

_CONTEXT = thresholds.CUT_CONTEXT


class CutOff(TextFault, frozen=True):
    check = "cut-off"
    is_start: bool = False

    def sentence(self) -> str:
        what = "starts mid-way: its beginning" if self.is_start else "stops mid-way: its end"
        return f"The field {what} is missing. Give the complete field."

    def mended(self, before: str, after: str) -> str | None:
        if self.is_start:
            at = before.find(after.lstrip()[:_CONTEXT])
            return before[:at] + after.lstrip() if at > 0 else None
        gone = _following(after.rstrip(), before)
        return after.rstrip() + gone if gone else None


class LostStart(TextFault, frozen=True):
    check = "cut-off"
    name: str

    def sentence(self) -> str:
        return f"The field has lost its last lines, and nothing else runs `{self.name}`. Give the complete field."

    def mended(self, before: str, after: str) -> str | None:
        return after.rstrip() + (_following(after.rstrip(), before) or "")


def cut_off(edit: Edit, change: Change, flaw: Flaw | None) -> TextFault | None:
    """`flaw` is what is wrong with the new text by itself. A cut explains it, or shows only beside the old text."""
    before, after = change.before.text.strip(), change.after.text.strip()
    if not before or not after:
        return None
    if before[:_CONTEXT] != after[:_CONTEXT] and _starts_mid_way(change, flaw):
        return CutOff(change.field, line=1, is_start=True)
    if before[-_CONTEXT:] == after[-_CONTEXT:]:
        return None
    line, gone = change.after.text.rstrip().count("\n") + 1, _following(after, before)
    if _stops_mid_way(change, flaw, gone):
        return CutOff(change.field, line)
    if gone and not flaw and (name := _last_caller_gone(edit, change, gone)):
        return LostStart(change.field, line, name)
    return None


def _following(after: str, before: str) -> str | None:
    """What came after the new text's last words in the old one, if it has them."""
    at = before.rfind(end := after[-_CONTEXT:])
    return before[at + len(end) :] if at >= 0 else None


def _stops_mid_way(change: Change, flaw: Flaw | None, gone: str | None) -> bool:
    before, text = change.before.text, change.after.text
    after, last_line = text.rstrip(), text.rstrip().rpartition("\n")[2]
    # A text that ends like a whole one has lost a delimiter, not its end.
    ends_well = re.fullmatch(
        r"[})\]]+;?|end|export default \w+;?|.*</(?:html|style|script|template)>", last_line
    )
    if flaw and not flaw.is_forgiven:
        if not gone and before.rstrip().endswith(f"\n{last_line}"):
            return False
        return bool(gone and flaw.kind != "stray") or (flaw.reaches_end and "\n" in after and not ends_well)
    if _is_page(change.after) and not ends_well and (gone or not before.rstrip().endswith(last_line[-9:])):
        opened = +open_elements(change.after) - +open_elements(change.before)
        # The end tags of a document may be left out, so there must be more missing than these.
        only_ends = gone is not None and not re.sub(r"(?i)</(?:body|html)>|\s", "", gone)
        if not only_ends and opened.keys() - {"li", "p", "td", "tr", "option"}:
            return True
    if not gone or text.endswith("\n"):
        return False
    # What is left may parse by chance, but it ends in the middle of a line that went on.
    rest_of_line = re.split(r"\n|\s(?://|/\*|#)", gone, maxsplit=1)[0]
    is_mid_line = bool(rest_of_line.strip(" \t\r;,")) or ("\n" in text[len(after) :] and gone[0] in "\r\n")
    is_old_length = len(text.encode(errors="replace")) == len(before.encode(errors="replace"))
    is_much_gone = gone.count("\n") >= thresholds.CUT_LINES and len(text) < len(before)
    splits_word = re.match(r"\w\w++\W+\w", after[-1] + rest_of_line)
    return (
        is_mid_line and not after.endswith((";", "}")) and bool(is_much_gone or is_old_length or splits_word)
    )


def _starts_mid_way(change: Change, flaw: Flaw | None) -> bool:
    before, text = change.before.text.lstrip(), change.after.text
    after, is_indented = text.lstrip(), text.lstrip("\r\n")[0] in " \t})]"
    if (at := before.find(after[:_CONTEXT])) < 0:
        return bool(flaw and flaw.kind == "stray" and is_indented)
    gone = before[:at]
    if (gone[-1:] + after[0]).isalnum() and gone.count("\n") >= thresholds.CUT_LINES:
        return True
    if _is_page(change.after):
        stray = -open_elements(change.after) - -open_elements(change.before)
        is_more_gone = re.sub(r"(?i)<(?:!doctype|html|head|body)\b[^<>]*+>|\s", "", gone)
        return gone.rfind("<") > gone.rfind(">") or bool(stray and is_more_gone)
    return bool(flaw and (is_indented or flaw_of(facts_of(change.field, gone))))


def _is_page(facts: Facts) -> bool:
    return bool(facts.language and facts.language.embeds)


def _last_caller_gone(edit: Edit, change: Change, gone: str) -> str | None:
    """The function that the lost lines started, if they declared nothing and nothing else names it."""
    start = len(change.before.text.rstrip()) - len(gone)
    called = re.findall(r"(?<![\w.])(main|init\w*|start\w*|run|bootstrap)\(", gone)
    if not called or not re.match(r"\s*\n\S", gone):
        return None
    if any(found.span.end > start and found.kind != "value" for found in change.before.declarations):
        return None
    elsewhere = "".join(other.added for other in edit.changes.values() if other is not change)
    for found in change.after.declarations:
        if found.name in called and change.after.text.count(found.name) == 1:
            return None if found.name in elsewhere else found.name
    return None
