"""Times as exports spell them. A spelling with two readings is refused, never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import Literal, TypeAlias, get_args

from refine_replay.errors import InputError

DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LONGEST = 100
_NUMBER = re.compile(r"-?\d+(\.\d+)?", re.ASCII)
_COMPACT = re.compile(r"((?:19|20)\d\d[01]\d[0-3]\d)(\d{6})?")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]")
_SHORT_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d\d?)(?![\d/])")
_JULIAN_EPOCH = 2440587.5
_JULIAN_DAYS = range(2_451_544, 2_488_070)  # The years 2000 to 2099. As Unix time, hours of 29 January 1970.
_SPREADSHEET_DAY = re.compile(r"4\d{4}([.,]\d+)?")
_SPREADSHEET_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+?\d+")
# dateutil reads "GMT+2" as POSIX does, two hours behind; people and JavaScript mean two hours ahead.
_BESIDE_AN_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([^()]*\)$")


def parse_time(value: object, date_order: DateOrder | None = None) -> datetime:
    """The moment in UTC, which is also the zone of a time that names none."""
    try:
        moment = _read(value, date_order)
        if moment.tzinfo is UTC:
            return moment
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError):
        raise InputError(
            f"{value!r:.60} is not a time; write it as 2026-09-23T21:00:00Z or as Unix time"
        ) from None


def parse_typed_time(typed: str) -> datetime:
    """As `parse_time`, but nobody who types 2026 or 24 means the first hours of 1970."""
    if typed.strip().isdecimal() and 0 < len(typed.strip().lstrip("0")) < 8:
        raise InputError(f"{typed!r} is ambiguous as a time; write a whole date, such as 2026-09-23")
    return parse_time(typed)


def format_time(moment: datetime) -> str:
    """ISO 8601, with a UTC offset."""
    return moment.astimezone(UTC).isoformat()


def _read(value: object, date_order: DateOrder | None) -> datetime:
    if isinstance(value, str):
        return _from_text(value.strip(), date_order)
    if isinstance(value, int | float) and not isinstance(value, bool):
        written = str(value)  # As text, a compact date or a spreadsheet's day is no Unix time either.
        if _COMPACT.fullmatch(written) or (value % 1 and _SPREADSHEET_DAY.fullmatch(written)):
            return _from_text(written, date_order)
        return _from_number(value)
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    raise ValueError


def _from_number(number: float) -> datetime:
    """Seconds reach the year 5138 at 1e11, so larger numbers are milli-, micro- or nanoseconds."""
    if int(number) in _JULIAN_DAYS:  # SQLite's julianday(), which is exact to a millisecond.
        return _EPOCH + timedelta(milliseconds=round((number - _JULIAN_EPOCH) * 86_400_000))
    if abs(number) < 1e11:
        return _EPOCH + timedelta(seconds=number)
    if abs(number) < 1e14:
        return _EPOCH + timedelta(milliseconds=number)
    return _EPOCH + timedelta(microseconds=number if abs(number) < 1e17 else number // 1000)


def _from_text(text: str, date_order: DateOrder | None) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError
    if text[4:5] != "-":
        if compact := _COMPACT.fullmatch(text):
            return datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}")
        if _SPREADSHEET_DAY.fullmatch(text) or _SPREADSHEET_ROUNDED.fullmatch(text):
            raise InputError(
                f"{text!r} looks like a spreadsheet's day number or rounded figure;"
                " format the column as YYYY-MM-DD hh:mm:ss and export it again"
            )
        if number := _NUMBER.fullmatch(text):
            return _from_number(float(text) if number[1] else int(text))
    if short := _SHORT_DATE.match(text):
        text = _day_of(short, date_order).isoformat() + text[short.end() :]
    try:
        return datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        return _from_free_form(text, date_order)


def _day_of(short: re.Match[str], date_order: DateOrder | None) -> date:
    """With a year of two digits, the year may stand first or last."""
    readings: dict[date, str] = {}
    for order in [date_order] if date_order else get_args(DateOrder):
        year, month, day = (short[order.index(part) + 1] for part in "ymd")
        with suppress(ValueError):
            readings.setdefault(datetime.strptime(f"{year} {month} {day}", "%y %m %d").date(), order)
    if len(readings) > 1:
        raise InputError(
            f"{short.string!r} is ambiguous: {' or '.join(f'{day.day} {day:%B %Y}' for day in readings)}?"
            f" Write the whole year, or import with --date-order {' or '.join(readings.values())}"
        )
    if date_order and not readings:
        raise InputError(f"{short.string!r} does not fit --date-order {date_order}")
    [only] = readings
    return only


def _from_free_form(text: str, date_order: DateOrder | None) -> datetime:
    from dateutil.parser import parse  # type: ignore[import-untyped, unused-ignore]

    def zone(name: str | None, offset: int | None) -> tzinfo:
        if name and offset is None:
            raise InputError(f"the time zone of {text!r} is ambiguous; give an offset such as +02:00")
        return timezone(timedelta(seconds=offset or 0))

    def read(order: str, default: datetime = datetime(2000, 1, 1)) -> datetime:
        plain = _BESIDE_AN_OFFSET.sub("", text)
        moment: datetime = parse(plain, default=default, tzinfos=zone, dayfirst=order == "dmy")
        return moment

    starts_with_year = text[:4].isdigit()
    orders = ["mdy"] if starts_with_year else [date_order] if date_order else ["dmy", "mdy"]
    readings = sorted({read(order) for order in orders})
    if len(readings) > 1:
        first, second = (f"{moment.day} {moment:%B %Y}" for moment in readings)
        raise InputError(
            f"{text!r} is ambiguous: {first} or {second}?"
            " Write the year first, or import with --date-order dmy or mdy"
        )
    numbers = _DAY_AND_MONTH.match(text)
    if date_order and numbers and (date_order == "ymd" or int(numbers[date_order.index("m") + 1]) > 12):
        raise InputError(f"{text!r} does not fit --date-order {date_order}")
    if readings[0] != read(orders[0], datetime(2004, 3, 3)):  # The year, month or day came from the default.
        raise ValueError
    return readings[0]
