import statistics
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.benchmarks import canary_simulation as simulation
from tests.histories import FRAGMENT, START, app, history, restore, script, written

HEALTHY = app(script(20))


def apps(model, count, *after, refine=None, start=START):
    """Each has one refine, ten minutes after that of the app before, and then the events `after` it."""
    records = []
    for number in range(count):
        events = [{"fields": HEALTHY}, {"model": model, **(refine or {"fields": HEALTHY})}, *after]
        at = start + timedelta(minutes=10 * number)
        named = history(*events, name=f"{model}-{at:%d-%H%M}")
        records += [
            {**each, "at": (at + timedelta(minutes=n - 1)).isoformat()} for n, each in enumerate(named)
        ]
    return records


def day(number):
    return START + timedelta(days=number)


BASELINE = apps("old", 120)


@pytest.fixture
def canary(cli, tmp_path_factory):
    def run(records, *options, candidate="new"):
        path = written(tmp_path_factory.mktemp("canary"), records)
        return cli(
            "canary", path, "--baseline=old", f"--candidate={candidate}", "--rule=names-size", *options
        )

    return run


def test_a_model_as_good_as_the_baseline_is_clear(canary):
    records = BASELINE + apps("new", 120, start=day(3))
    ran = canary(records, "--json")
    assert (ran.status, ran.json["alarm"], ran.json["alarm_at"]) == (0, False, None)
    assert canary(records).out.startswith("NO ALARM: 120 refines on new show no rise over old.")


@pytest.mark.parametrize(
    ("signal", "refine", "after"),
    [
        ("restored", None, [restore("v1")]),
        ("destroyed", {"fields": app(FRAGMENT)}, []),
        ("failed", {"status": "failed"}, []),
    ],
)
def test_each_signal_rings_with_the_third_app(canary, signal, refine, after):
    records = BASELINE + apps("new", 6, *after, refine=refine, start=day(3))
    ran = canary(records, "--json")
    assert (ran.status, ran.json["alarm"]) == (1, True)
    assert ran.json["alarm_at"] == (day(3) + timedelta(minutes=20 + len(after))).isoformat()
    assert ran.json["apps"] == ["new-04-0000", "new-04-0010", "new-04-0020"]
    assert [name for name, of in ran.json["signals"].items() if of["alarm_at"]] == [signal]
    printed = canary(records).out
    assert printed.startswith(f"ALARM: more refines are {signal} on new than on old.")
    assert f"Apps behind the {signal} alarm: new-04-0000, new-04-0010 and new-04-0020." in printed


def test_a_restore_counts_only_once_it_has_happened(canary):
    late = apps("new", 4, restore("v1"), start=day(3))
    for restoring in late[2::3]:
        restoring["at"] = day(9).isoformat()
    assert canary(BASELINE + late, "--json").json["alarm_at"] == day(9).isoformat()


def test_later_data_neither_moves_nor_silences_an_alarm(canary):
    early = BASELINE + apps("new", 3, restore("v1"), start=day(3))
    later = apps("new", 300, start=day(5)) + apps("old", 40, restore("v1"), start=day(9))
    assert canary(early + later, "--json").json["alarm_at"] == canary(early, "--json").json["alarm_at"]
    assert canary(early + later + apps("old", 100, start=day(12)), "--since", day(4).isoformat()).status == 0


def test_one_unhappy_app_cannot_ring_it(canary):
    again = [{"model": "new", "fields": app(FRAGMENT)}, restore("v1"), {"model": "new", "status": "failed"}]
    unhappy = [each | {"app": "unhappy"} for each in apps("new", 1, restore("v1"), *again * 40, start=day(3))]
    ran = canary(BASELINE + unhappy + apps("new", 120, start=day(3)), "--json")
    assert (ran.status, ran.json["alarm"]) == (0, False)
    assert ran.json["signals"]["restored"]["candidate"] == {"count": 41, "refines": 161}
    alone = canary(BASELINE + unhappy)
    assert alone.status == 3
    assert "new ran in 1 app, and an alarm takes 3" in alone.out


def test_too_little_data_is_no_all_clear(canary):
    records = BASELINE + apps("new", 20, start=day(3))
    ran = canary(records)
    assert ran.status == 3
    assert ran.out.startswith("CANNOT TELL: new has 20 refines, and an all-clear takes 100.")
    assert canary(records, "--min-refines", 20).status == 0
    assert canary(apps("old", 5) + apps("new", 120, start=day(3))).status == 3


@pytest.mark.parametrize(("judged", "status"), [(0, 3), (99, 3), (100, 0)])
def test_refines_that_the_rule_skipped_do_not_make_an_all_clear(canary, judged, status):
    skipped = [each | {"fields": app(FRAGMENT)} for each in apps("new", 120, start=day(3))]
    ran = canary(BASELINE + skipped + apps("new", judged, start=day(5)))
    assert ran.status == status
    assert ran.out.startswith("CANNOT TELL: names-size could not judge 120 of") == (status == 3)


def test_a_rise_that_is_not_yet_proven_is_no_all_clear(canary):
    old = apps("old", 400) + apps("old", 1, restore("v1"), start=day(4))
    ran = canary(old + apps("new", 100, start=day(5)) + apps("new", 4, restore("v1"), start=day(7)))
    assert ran.status == 3
    assert "leans towards more restored refines" in ran.out


def test_old_data_is_no_all_clear_but_still_rings(canary):
    lately = datetime.now(UTC) - timedelta(days=2)
    records = apps("old", 120, start=lately - timedelta(days=3)) + apps("new", 120, start=lately)
    assert [canary(records, *options).status for options in ([], ["--max-age=2d"], ["--max-age=90m"])] == [
        0,
        0,
        3,
    ]
    assert "over the limit of 6 hours" in canary(records, "--max-age=6", "--json").err
    assert canary(BASELINE + apps("new", 4, restore("v1"), start=day(3)), "--max-age=1s").status == 1


def test_an_unknown_model_is_named_with_those_that_exist(canary):
    ran = canary(BASELINE + apps("new", 3, start=day(3)), candidate="nwe")
    assert ran.status == 3
    assert "no refine ran on 'nwe'; the models are new and old" in ran.out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--candidate=old"], "both 'old'"),
        (["--max-age=soon"], "not an age"),
        (["--max-age=-1"], "not an age"),
    ],
)
def test_bad_options_are_refused(canary, options, cause):
    ran = canary(apps("old", 1), *options)
    assert ran.status == 2
    assert cause in ran.err


def test_small_apps_count_too(canary):
    records = BASELINE + apps("new", 4, restore("v1"), start=day(3))
    small = [each | {"fields": {"js": "go();"}} if "fields" in each else each for each in records]
    assert canary(small).status == 1


@pytest.mark.parametrize(
    ("scenario", "seed", "rings"),
    [(simulation.RISE, 1, True), (simulation.NO_CHANGE, 3, False)],
)
def test_a_simulated_history_behaves_the_same_through_the_command(canary, scenario, seed, rings):
    refines = list(
        simulation.simulate(replace(scenario, baseline_days=5, destroyed=0.01, failed=0.01), seed, 6)
    )
    expected, answer = simulation.first_alarm(refines), canary(simulation.as_history(refines), "--json").json
    assert (answer["alarm"], answer["alarm_at"]) == (rings, expected and expected.isoformat())
    assert [
        answer["signals"][signal]["candidate"]["count"] for signal in ("restored", "destroyed", "failed")
    ] == [
        sum(bool(refine.restored_at) for refine in refines if refine.is_candidate),
        sum(refine.is_destroyed for refine in refines if refine.is_candidate),
        sum(not refine.is_published for refine in refines if refine.is_candidate),
    ]


def test_the_field_reports_rise_rings_within_a_day_and_no_change_does_not():
    assert statistics.median(simulation.days_to_alarm(simulation.RISE, seed) for seed in range(21)) <= 1
    assert not any(
        simulation.first_alarm(simulation.simulate(simulation.NO_CHANGE, seed)) for seed in range(5)
    )
