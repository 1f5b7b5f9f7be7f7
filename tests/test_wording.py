from datetime import UTC, datetime, timedelta

import pytest

from refine_replay import wording
from refine_replay_tui.signs import gauge, plain


@pytest.mark.parametrize(
    ("count", "said"),
    [(874, "874"), (1000, "1.0k"), (4149, "4.1k"), (9950, "10k"), (68_000, "68k"), (999_600, "1.0M")],
)
def test_a_size_takes_four_characters_at_most(count, said):
    assert wording.size(count) == said


def test_rounding_never_hides_a_loss_or_a_remainder():
    assert [wording.percent(share) for share in (0, 0.004, 0.3, 0.996, 1)] == [
        "0%",
        "<1%",
        "30%",
        ">99%",
        "100%",
    ]


def test_lists_times_and_ids():
    assert [wording.listed(list("abcd")[:n], 2) for n in (0, 1, 2, 4)] == [
        "",
        "a",
        "a and b",
        "a, b and 2 more",
    ]
    now = datetime(2026, 9, 23, tzinfo=UTC)
    assert wording.ago(now - timedelta(hours=30), now) == "30 hours ago"
    assert wording.ago(now + timedelta(minutes=1), now) == "in 1 minute"
    assert (wording.short_id("a" * 40), wording.short_id("z" * 40)) == ("a" * 8, "z" * 40)


@pytest.mark.parametrize(
    ("share", "bar"), [(0, "···┊·······"), (0.299, "━━╸┊·······"), (0.3, "━━━┊·······"), (4, "━━━┊━━━━━━━")]
)
def test_a_gauge_reaches_its_tick_only_at_the_threshold(share, bar):
    assert plain(*gauge(share, 0.3, 10)) == bar
