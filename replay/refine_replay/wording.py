"""Numbers, times and lists as a person reads them: the same on screens, in commands and in reports."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta


def size(count: int) -> str:
    """At most four characters, for a column: 874, 4.1k, 68k, 1.2M."""
    if abs(count) < 1000:
        return str(count)
    scaled, unit = (count / 1e3, "k") if abs(count) < 999_500 else (count / 1e6, "M")
    return f"{scaled:.1f}{unit}" if abs(scaled) < 9.95 else f"{scaled:.0f}{unit}"


def plural(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(share: float) -> str:
    """Rounding never turns something into nothing, or a loss into the whole."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def when(moment: datetime) -> str:
    """In UTC, to the minute."""
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M")


def duration(span: timedelta) -> str:
    seconds = abs(span.total_seconds())
    for unit, length in (("year", 31_557_600), ("month", 2_629_800), ("day", 86_400), ("hour", 3_600)):
        if seconds >= 2 * length:
            return plural(int(seconds // length), unit)
    return plural(int(seconds // 60), "minute") if seconds >= 60 else plural(int(seconds), "second")


def ago(moment: datetime, now: datetime | None = None) -> str:
    span = (now or datetime.now(UTC)) - moment
    return f"{duration(span)} ago" if span >= timedelta(0) else f"in {duration(span)}"


def listed(items: Sequence[str], most: int = 5) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    named = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return f"{', '.join(named[:-1])} and {named[-1]}" if len(named) > 1 else "".join(named)


def short_id(event_id: str) -> str:
    """A commit hash as git abbreviates it; any other id whole."""
    is_hash = len(event_id) in (40, 64) and not event_id.strip("0123456789abcdef")
    return event_id[:8] if is_hash else event_id
