from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine_replay.errors import InputError
from refine_replay.model.times import format_time, parse_time, parse_typed_time

MOMENT = datetime(2026, 9, 23, 21, 0, tzinfo=UTC)
SECONDS = 1790197200


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-09-23T21:00:00Z", "2026-09-23t21:00:00z", " 2026-09-23 21:00 ", "20260923T210000Z"),
        *("2026-09-23 23:00:00+02", "2026-09-23 15:30:00.000000-05:30", "2026-09-23 23:00:00 +0200"),
        *("2026-09-23 21:00:00 UTC", "2026-09-23 21:00:00 +0000 UTC", "2026/09/23 21:00", "20260923210000"),
        *("23/09/2026 21:00", "9/23/2026 9:00 PM", "23.09.2026 21:00:00", "23 Sep 2026 21:00 GMT"),
        *("Wed Sep 23 2026 23:00:00 GMT+0200 (Central European Summer Time)", "2026-09-23 23:00 UTC+2"),
        *(SECONDS, float(SECONDS), SECONDS * 10**3, SECONDS * 10**6, SECONDS * 10**9),
        *(2461307.375, "2461307.375", 20260923210000, "9/23/26 9:00 PM"),
        *(str(SECONDS), f"{SECONDS}.0", f"{SECONDS}000", datetime(2026, 9, 23, 21)),
    ],
)
def test_the_usual_spellings_give_one_moment(spelling):
    assert parse_time(spelling) == MOMENT
    assert parse_time(spelling).utcoffset().total_seconds() == 0


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("03/04/2026", "ambiguous: 4 March 2026 or 3 April 2026"),
        ("2026-09-23 21:00 CST", "time zone"),
        ("46288.875", "spreadsheet"),
        (46288.875, "spreadsheet"),
        ("26-09-15 10:00", "26 September 2015 or 15 September 2026.*--date-order dmy or ymd"),
        ("1.7902E+09", "spreadsheet"),
        *[
            (value, "not a time")
            for value in ("", "yesterday", "Sep 2026", "21:00", "2026-13-01", "2026-13-01 10:00")
        ],
        *[(value, "not a time") for value in (True, None, [], 1e300, float("nan"), "0001-01-01T00:00+05")],
    ],
)
def test_what_cannot_be_told_is_refused_with_its_cause(spelling, cause):
    with pytest.raises(InputError, match=cause):
        parse_time(spelling)


def test_a_date_order_settles_the_ambiguity_and_is_held_to():
    assert parse_time("03/04/2026", "dmy") == datetime(2026, 4, 3, tzinfo=UTC)
    assert parse_time("03/04/2026", "mdy") == datetime(2026, 3, 4, tzinfo=UTC)
    assert parse_time("2026/03/04", "dmy") == datetime(2026, 3, 4, tzinfo=UTC)
    assert parse_time("26-09-15T10:00Z", "ymd") == datetime(2026, 9, 15, 10, tzinfo=UTC)
    assert parse_time("15.09.26", "dmy") == datetime(2026, 9, 15, tzinfo=UTC)
    with pytest.raises(InputError, match="--date-order mdy"):
        parse_time("23/09/2026", "mdy")


@given(st.datetimes(timezones=st.just(UTC)))
def test_a_written_time_reads_back(moment):
    assert parse_time(format_time(moment)) == moment


@given(st.text("0123456789-/:.,+ TZAPMeSp²", max_size=25) | st.text() | st.floats() | st.integers())
def test_any_value_is_a_time_or_a_clear_error(value):
    try:
        assert parse_time(value).tzinfo is UTC
    except InputError as error:
        assert str(error)


def test_a_typed_year_is_not_read_as_seconds():
    with pytest.raises(InputError, match="ambiguous"):
        parse_typed_time("2026")
    assert parse_typed_time("20260923") == parse_typed_time("2026-09-23")
    assert parse_typed_time(str(SECONDS)) == MOMENT
