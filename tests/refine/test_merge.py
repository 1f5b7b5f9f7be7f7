import pytest

from refine_replay.model.fields import SENTINEL
from refine_replay.refine.merge import merge

BASE = {"html": "<p>", "css": "", "js": "go()", "notes.md": "notes", "spec": {"tables": []}}
KEEP = {"html": SENTINEL, "js": SENTINEL}


def test_sentinels_come_from_the_base_and_other_fields_carry_over():
    merged = merge(BASE, {"html": SENTINEL, "js": "stop()", "new": SENTINEL})
    assert merged.fields == {**BASE, "js": "stop()"}
    assert (merged.written, merged.missing) == (("js",), ())


@pytest.mark.parametrize("output", [{}, {"js": ""}, {"js": " \n"}, {"js": None}])
def test_a_core_field_with_text_is_missing_when_lacking_or_blank(output):
    merged = merge(BASE, {"html": SENTINEL, **output})
    assert merged.missing == ("js",)
    assert "js" not in merged.fields


def test_a_field_in_scope_is_required_only_if_it_holds_text():
    assert merge(BASE, KEEP, scope=["notes.md", "spec", "css"]).missing == ("notes.md",)


def test_null_deletes_a_field():
    merged = merge(BASE, {**KEEP, "notes.md": None, "spec": None}, scope=["notes.md"])
    assert (set(merged.fields), merged.missing) == ({"html", "css", "js"}, ())
