from itertools import pairwise

import pytest

from refine_replay.checks.loss.erosion import Stage, find_erosion
from tests.checks.substance.apps import judge_js, script


def erosion_of(texts):
    loads = []

    def stage(number, lost):
        def load():
            loads.append(number)
            return {"js": texts[number]}

        return Stage(f"v{number}", len(texts[number]), lost, load)

    judgements = [judge_js(before, after) for before, after in pairwise(texts)]
    assert not any(judgement.blocks for judgement in judgements)
    refines = [stage(number, judgement.lost) for number, judgement in enumerate(judgements, 1)]
    return list(find_erosion(stage(0, 0), refines)), loads


def test_small_losses_add_up_from_the_peak():
    [erosion], _ = erosion_of([script(range(count)) for count in (10, 20, 17, 14, 11, 8, 6, 7)])
    assert (erosion.since, erosion.ids) == ("v1", ("v2", "v3", "v4", "v5", "v6"))
    assert erosion.share == pytest.approx(0.7, abs=0.05)


def test_padding_does_not_hide_erosion():
    size = len(script(range(20)))
    [erosion], _ = erosion_of(
        [f"{script(range(count))}// ".ljust(size + 9, "x") for count in (20, 16, 12, 9, 6)]
    )
    assert erosion.ids == ("v1", "v2", "v3", "v4")


def test_losing_a_third_is_not_erosion():
    assert erosion_of([script(range(count)) for count in (20, 18, 16, 14)])[0] == []


def test_code_that_comes_back_is_counted_once():
    assert erosion_of([script(range(count)) for count in (20, 14, 19, 14, 19, 14)])[0] == []


def test_an_app_that_is_replaced_piece_by_piece_has_not_eroded():
    assert erosion_of([script(range(start, start + 20)) for start in range(0, 24, 4)])[0] == []


def test_a_healthy_run_loads_nothing():
    assert erosion_of([script(range(count)) for count in (5, 8, 7, 10, 12, 11, 15)]) == ([], [])
