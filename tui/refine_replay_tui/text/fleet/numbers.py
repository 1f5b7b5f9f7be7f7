"""Rates as the fleet's tables spell them. Rare events need more digits than a gauge does."""

from datetime import datetime, timedelta

from refine_replay.fleet.rates import Rate


def fine_percent(share: float) -> str:
    """Such as 0.45%, 3.81% or 83.6%."""
    if 0 < share < 0.00005:
        return "<0.01%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{share:.0%}" if share in (0, 1) else f"{share:.2%}" if share < 0.09995 else f"{share:.1%}"


def interval(rate: Rate) -> str:
    """In percent, to about two digits."""
    low, high = (100 * end for end in rate.interval)
    decimals = 0 if low >= 10 and high - low >= 2 else 1 if high >= 0.95 else 2
    return f"{low:.{decimals if low else 0}f}–{high:.{decimals if high < 100 else 0}f}"


def against(new: Rate, old: Rate) -> str:
    return f"{fine_percent(new.share)} against {fine_percent(old.share)}"


def times(ratio: float) -> str:
    return f"{ratio:.1f}×" if ratio < 9.95 else f"{ratio:.0f}×"


def period_name(length: timedelta) -> str:
    """Completes "by ...": day, 6 hours, 3 weeks."""
    units = (("week", timedelta(weeks=1)), ("day", timedelta(days=1)), ("hour", timedelta(hours=1)))
    unit, count = next((unit, length // one) for unit, one in units if length >= one)
    return unit if count == 1 else f"{count} {unit}s"


def period_place(start: datetime, length: timedelta) -> str:
    if length >= timedelta(weeks=1):
        return f"{start:%Y-%m-%d}"
    return f"{start:%m-%d}" if length >= timedelta(days=1) else f"{start:%m-%d %H}h"
