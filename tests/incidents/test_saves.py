import pytest

from refine_replay import InputError, apply_save
from refine_replay.model.fields import SENTINEL

MARKERS = ("<glue>", "</glue>")


def test_a_save_keeps_what_the_editor_does_not_show():
    stored = {"html": "<p>", "js": "old()", "design_spec": {"theme": "dark"}, "gone": "x", "empty": None}
    saved = apply_save(stored, {"js": "new()", "html": SENTINEL, "gone": None})
    assert saved == {"html": "<p>", "js": "new()", "design_spec": {"theme": "dark"}, "empty": None}
    assert stored["js"] == "old()"


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("a<glue>1</glue>b<glue>2</glue>", "ab"),
        ("a\n<glue>\n1\n</glue>\n<glue>2</glue>\r\nb\n", "a\nb\n"),
        ("a<glue>code of the customer's", "a<glue>code of the customer's"),
        ("<glue>mine<glue>1</glue>", "<glue>mine"),
    ],
)
def test_glue_is_stripped_and_nothing_else(sent, kept):
    assert apply_save({}, {"html": sent}, glue=MARKERS) == {"html": kept}


def test_the_markers_are_a_setting(monkeypatch):
    monkeypatch.setenv("REFINE_REPLAY_GLUE_START", "/*<*/")
    monkeypatch.setenv("REFINE_REPLAY_GLUE_END", "/*>*/")
    assert apply_save({}, {"js": "go();/*<*/bridge()/*>*/"}) == {"js": "go();"}


@pytest.mark.parametrize(
    ("stored", "edited", "glue", "cause"),
    [(None, {}, MARKERS, "stored"), ({}, "text", MARKERS, "edited"), ({}, {}, "<>", "two markers")],
)
def test_a_save_of_the_wrong_shape_is_refused(stored, edited, glue, cause):
    with pytest.raises(InputError, match=cause):
        apply_save(stored, edited, glue=glue)
