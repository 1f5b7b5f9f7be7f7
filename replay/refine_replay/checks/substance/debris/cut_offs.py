"""A field that now stops or starts mid-way."""

import re

from refine_replay.checks.findings.syntax import error_lines, last_line, syntax_flaw
from refine_replay.checks.languages import SCRIPT_LANGUAGES, language_of
from refine_replay.checks.project import Change
from refine_replay.checks.verdicts import Finding

_CONTEXT = 60
_MIN_LINES_GONE = 2


def cut_off(change: Change, found: Finding | None) -> Finding | None:
    """`found` is what is wrong with the new text by itself. A cut explains it, or shows only beside the old."""
    if not change.before.strip() or not change.after.strip() or not language_of(change.field):
        return None
    flaw = syntax_flaw(change.field, change.after) if found and found.check == "syntax" else None
    is_sound = found is None or found.severity == "warning"
    if change.touches_start and _starts_mid_way(change, flaw is not None and flaw.end == "head", is_sound):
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
        return gone is not None or not re.search(r"\n[})\]][;)]*\Z|</html>\Z", after[-20:])
    if language_of(change.field) == "html":
        return _page_stops_mid_way(before, after, gone)
    return _splits_word(after[-1], gone) and change.after[-1] != "\n"


def _starts_mid_way(change: Change, has_stray_closer: bool, is_sound: bool) -> bool:
    before, after = change.before.lstrip(), change.after.lstrip()
    if before[:_CONTEXT] == after[:_CONTEXT]:
        return False
    gone = _following(after[:_CONTEXT][::-1], before[::-1])
    language = language_of(change.field)
    if gone is None:
        first_line = change.after.lstrip("\r\n")
        return has_stray_closer and first_line[0] in " \t})]"
    if has_stray_closer or not is_sound or _splits_word(after[0], gone):
        return True
    if language == "html":
        from refine_replay.checks.project.pages import nesting

        is_in_tag = gone.find("<") >= 0 and not 0 <= gone.find(">") < gone.find("<")
        return is_in_tag or len(nesting(change.after).stray) > len(nesting(change.before).stray)
    if language in SCRIPT_LANGUAGES and gone.partition("\n")[0].strip():
        assert language
        return any(1 in span for span in error_lines(language, after))
    return False


def _following(end: str, text: str) -> str | None:
    """What came after these characters in the old text, if it has them."""
    offset = text.rfind(end)
    return text[offset + len(end) :] if offset >= 0 else None


def _splits_word(last: str, gone: str | None) -> bool:
    return gone is not None and (last + gone[:1]).isalnum() and gone.count("\n") >= _MIN_LINES_GONE


def _page_stops_mid_way(before: str, after: str, gone: str | None) -> bool:
    from refine_replay.checks.project.pages import nesting

    if after[-7:].lower() in ("</html>", "</body>"):
        return False
    if len(nesting(after).unclosed) > len(nesting(before).unclosed):
        return True
    # The end tags of a document may be left out, so there must be more missing than these.
    lost_its_end = (
        before[-7:].lower() == "</html>" and re.search("(?i)<html", after) and "</html>" not in after
    )
    is_more_gone = gone is None or re.sub(r"(?i)</(?:body|html)>|\s", "", gone) != ""
    return bool(lost_its_end and is_more_gone) or _splits_word(after[-1], gone)
