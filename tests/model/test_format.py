import json

import pytest
from hypothesis import given

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.format import event_from_record, record_from_event
from tests.sources.histories import json_values, record, spoiled_records, valid_records


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def test_defaults_numbers_as_ids_and_unknown_keys():
    event = event_from_record({"app": 7, "id": 12.0, "at": 0, "parent": 11, "Plan": {"tier": 2}})
    assert (event.app, event.id, event.parent, event.extra) == ("7", "12", "11", {"Plan": {"tier": 2}})
    assert (event.kind, event.status, event.policy, event.fields) == ("refine", "published", "legacy", None)


def test_keys_and_words_in_another_case_and_json_in_text():
    attempts = [
        {"output": {"js": "x"}, "errors": ["no"], "step": "repair", "input_tokens": 5, "truncated": True}
    ]
    spelled = (
        '[{"Output": {"js": "x"}, "errors": "no", "step": "Repair", "Input Tokens": "5", "truncated": "t"}]'
    )
    untidy = {"APP": "a", "Id": "v2", "At ": "1790000120", "Kind": "REFINE", "fields": '{"js": "x"}'}
    assert event_from_record(untidy | {"attempts": spelled}) == event_from_record(
        record(2, "x", attempts=attempts)
    )


@pytest.mark.parametrize("scope", [["js", "css"], '["js", "css"]', "{js,css}", '{"js","css"}', "js, css"])
def test_spellings_of_a_list(scope):
    assert event_from_record(record(1, scope=scope)).scope == ("js", "css")


@pytest.mark.parametrize("error", ["Missing ), or ]", "[eslint] no-alert", "{unclosed} and {more}"])
def test_one_error_given_as_text_stays_whole(error):
    event = event_from_record(record(1, attempts=[{"output": {}, "errors": error}]))
    assert event.attempts[0].errors == (error,)


def test_an_output_that_is_text_stays_unusable_even_if_it_spells_json():
    assert (
        event_from_record(record(1, attempts=[{"output": '{"js": "x"}'}])).attempts[0].output == '{"js": "x"}'
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": " "}, "`id` is empty"),
        ({"id": True}, "`id` must be text"),
        ({"ID": "v9"}, "`id` is given twice"),
        ({"at": "soon"}, "`at`: 'soon' is not a time"),
        ({"kind": "edit"}, "one of refine, generate"),
        ({"fields": ["js"]}, "`fields` must be an object, not a list"),
        ({"fields": '{"js": '}, "`fields`: not valid JSON"),
        ({"attempts": [{}, 3]}, "attempt 2: an attempt must be a JSON object"),
        ({"attempts": [{"input_tokens": -1}]}, "whole number"),
        ({"attempts": [{"input_tokens": 10**30}]}, "whole number"),
        ({"mark": {"state": "odd", "at": 0}}, "one of confirmed"),
        ({"fields": {"\ud83d": ""}}, "surrogate"),
        ({"app": "x" * 1001}, "limit"),
        ({"fields": {"js": "x" * (limits.FIELD_CHARACTERS + 1)}}, "'js' has 16,777,217 characters"),
        ({"fields": {"spec": nested(limits.NESTING + 1)}}, "nested"),
        ({"plan": float("inf")}, "cannot hold"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        event_from_record(record(1) | change)


def test_what_reaches_the_limits_is_read():
    fields = {"js": "x" * limits.FIELD_CHARACTERS, "spec": nested(limits.NESTING)}
    assert event_from_record(record(1, fields=fields)).fields == fields


@given(valid_records)
def test_an_event_survives_being_written_and_read(given_record):
    event = event_from_record(given_record)
    assert event_from_record(json.loads(json.dumps(record_from_event(event)))) == event


@given(spoiled_records | json_values)
def test_any_value_is_an_event_or_a_clear_error(value):
    try:
        event = event_from_record(value)
    except InputError as error:
        assert str(error)
    else:
        assert event_from_record(record_from_event(event)) == event


def test_core_fields_in_another_case_are_the_same_fields():
    def event(js):
        fields = {js: "go()", "App.JS": "stop()"}
        return event_from_record(
            {"app": "a", "id": 1, "at": 0, "fields": fields, "scope": [js], "attempts": [{"output": fields}]}
        )

    assert event("JS") == event("js")
    assert list(event("JS").fields) == ["js", "App.JS"]
    both = {"JS": "one", "js": "other"}
    assert event_from_record({"app": "a", "id": 1, "at": 0, "fields": both}).fields == both
