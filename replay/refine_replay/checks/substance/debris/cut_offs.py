"""A field that now stops or starts mid-way."""

import re

from refine_replay.checks.findings.syntax import error_lines, last_line, syntax_flaw
from refine_replay.checks.languages import SCRIPT_LANGUAGES, language_of
from refine_replay.checks.project import Change
from refine_replay.model.verdicts import Finding

_CONTEXT = 60
_MIN_LINES_GONE = 2


def cut_off(change: Change, found: Finding | None) -> Finding | None:
    """`found` is what is wrong with the new text by itself. A cut explains it, or shows only beside the old."""
    if not change.before.strip() or not change.after.strip() or not language_of(change.field):
        return None
    flaw = syntax_flaw(change.field, change.after) if found and found.check == "syntax" else None
    if change.touches_start and _starts_mid_way(change, found is not None, flaw and flaw.end):
        message = "The field starts mid-way: its beginning is missing. Give the complete field."
        return Finding("cut-off", "blocker", change.field, 1, message)
    if change.touches_end and (found is None or flaw) and _stops_mid_way(change, flaw and flaw.end):
        message = "The field stops mid-way: its end is missing. Give the complete field."
        return Finding("cut-off", "blocker", change.field, last_line(change.after), message)
    return None


def _stops_mid_way(change: Change, flaw_end: str | None) -> bool:
    before, after = change.before.rstrip(), change.after.rstrip()
    if before[-_CONTEXT:] == after[-_CONTEXT:]:
        return False
    gone = _following(after[-_CONTEXT:], before)
    if flaw_end == "tail":
        # A text that ends like a whole one has lost a delimiter, not its end.
        ends_well = re.search(r"\n[})\]][;)]*\Z|</html>\Z", after[-20:])
        return gone is not None or ("\n" in after and not ends_well)
    if language_of(change.field) == "html":
        return _page_stops_mid_way(before, after, gone)
    if gone is None or change.after.endswith("\n") or after.endswith((";", "}")) or len(after) > len(before):
        return False
    # What is left may parse by chance, but it ends in the middle of a line that went on.
    rest_of_line = re.split(r"\n|//|/\*|#", gone, maxsplit=1)[0]
    return rest_of_line.strip(" \t\r;") != "" and gone.count("\n") >= _MIN_LINES_GONE


def _starts_mid_way(change: Change, is_flawed: bool, flaw_end: str | None) -> bool:
    before, after = change.before.lstrip(), change.after.lstrip()
    if before[:_CONTEXT] == after[:_CONTEXT]:
        return False
    offset = before.find(after[:_CONTEXT])
    if offset < 0:
        return flaw_end == "head" and change.after.lstrip("\r\n")[0] in " \t})]"
    gone, language = before[:offset], language_of(change.field)
    if _splits_word(after[0], gone[::-1]) or (is_flawed and _is_unfinished(change.field, gone)):
        return True
    if language == "html":
        return _page_starts_mid_way(before, after, gone)
    if (
        language
        and language in SCRIPT_LANGUAGES
        and (gone[-1:].isalnum() or _is_unfinished(change.field, gone))
    ):
        return bool(error_lines(language, change.after)) and not error_lines(language, change.before)
    return False


def _is_unfinished(field: str, text: str) -> bool:
    return language_of(field) in ("python", "json", "html") or syntax_flaw(field, text) is not None


def _following(end: str, text: str) -> str | None:
    """What came after these characters in the old text, if it has them."""
    offset = text.rfind(end)
    return text[offset + len(end) :] if offset >= 0 else None


def _splits_word(last: str, gone: str | None) -> bool:
    return gone is not None and (last + gone[:1]).isalnum() and gone.count("\n") >= _MIN_LINES_GONE


def _page_stops_mid_way(before: str, after: str, gone: str | None) -> bool:
    from refine_replay.checks.project.pages import nesting

    ends_as_before = gone is None and after[after.rfind("<") :] == before[before.rfind("<") :]
    if ends_as_before or after[-7:].lower() in ("</html>", "</body>"):
        return False
    if len(nesting(after).unclosed) > len(nesting(before).unclosed):
        return True
    # The end tags of a document may be left out, so there must be more missing than these.
    lost_its_end = (
        before[-7:].lower() == "</html>" and re.search("(?i)<html", after) and "</html>" not in after
    )
    is_more_gone = gone is None or re.sub(r"(?i)</(?:body|html)>|\s", "", gone) != ""
    return bool(lost_its_end and is_more_gone) or _splits_word(after[-1], gone)


def _page_starts_mid_way(before: str, after: str, gone: str) -> bool:
    from refine_replay.checks.project.pages import nesting

    if gone.rfind("<") > gone.rfind(">") or len(nesting(after).stray) > len(nesting(before).stray):
        return True
    lost_its_start = "</html>" in after and "<html" in gone and "<html" not in after
    return lost_its_start and re.sub(r"(?i)<(?:!doctype|html|head|body)\b[^<>]*+>|\s", "", gone) != ""
