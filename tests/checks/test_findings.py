from random import Random

import pytest

from refine_replay.checks.catalogue import edit_faults
from refine_replay.checks.edit import Edit
from refine_replay.checks.judge import edit_findings, version_findings
from refine_replay.model.fields import StoredFields
from refine_replay.syntax.caching import ABSENT, TextCache
from tests.checks.breaking import PAGE_APP, PYTHON_APP, REACT_APP, replaced, without

FLAWED = {**REACT_APP, "src/old.ts": 'import { weigh } from "./scales";\n\nweigh();\n'}


def summary(findings):
    return [(found.check, found.field, found.inherited) for found in findings if found.severity == "blocker"]


@pytest.mark.parametrize("app", [PAGE_APP, REACT_APP, PYTHON_APP, {}, {"spec": {"a": 1}, "js": None}])
def test_a_healthy_version_has_no_findings(app):
    assert version_findings(app) == edit_findings({}, app) == []


def test_new_blockers_come_first_and_all_old_ones_are_shown():
    output = replaced(FLAWED, "src/seeds.ts", "0);", "0;")
    assert summary(edit_findings(FLAWED, output)) == [
        ("syntax", "src/seeds.ts", False),
        ("local-imports", "src/old.ts", True),
    ]


@pytest.mark.parametrize(
    "output",
    [
        replaced(FLAWED, "src/old.ts", "import", "// Scales\n\nimport"),
        {**without(FLAWED, "src/old.ts"), "src/older.ts": FLAWED["src/old.ts"]},
    ],
)
def test_an_old_blocker_stays_old_when_it_shifts_or_its_file_is_renamed(output):
    assert [inherited for *_, inherited in summary(edit_findings(FLAWED, output))] == [True]


def test_a_second_blocker_like_an_old_one_is_new():
    output = {**FLAWED, "src/copy.ts": FLAWED["src/old.ts"]}
    assert summary(edit_findings(FLAWED, output)) == [
        ("local-imports", "src/copy.ts", False),
        ("local-imports", "src/old.ts", True),
    ]


def test_unchanged_files_are_read_once():
    fields = {**REACT_APP, **{f"src/more/{n}.ts": f"export const n = {n};\n" for n in range(200)}}
    texts = [*fields.values(), *(REACT_APP["src/seeds.ts"].replace("countSeeds", name) for name in "ab")]
    refs, read = {field: key for key, field in enumerate(fields)}, []

    def load(key):
        read.append(key)
        return texts[key]

    for key in (len(fields), len(fields) + 1):
        read.clear()
        edit = Edit(StoredFields(refs, load), StoredFields({**refs, "src/seeds.ts": key}, load))
        assert summary(edit_faults(edit)) == [("removed-in-use", "src/App.tsx", False)]
    assert len(set(read)) < 10


def test_hunks_turn_the_old_text_into_the_new():
    random = Random(1)
    for _ in range(200):
        lines = [f"step({random.randrange(40)});{random.choice(['', ' '])}\n" for _ in range(400)]
        before = "".join(lines)
        for _ in range(random.randrange(1, 6)):
            at = random.randrange(len(lines))
            lines[at : at + random.randrange(3)] = ["other();\n"] * random.randrange(3)
        after = "".join(lines)[: random.choice([None, -1])]
        for change in Edit({"js": before}, {"js": after}).changes.values():
            for hunk in reversed(change.hunks):
                before = (
                    before[: hunk.old_start] + after[hunk.new_start : hunk.new_end] + before[hunk.old_end :]
                )
        assert before == after


def test_a_cache_drops_the_oldest_to_stay_in_bounds():
    cache = TextCache(25_000)
    for key in "abc":
        cache.put(key, key.upper(), 10_000)
        cache.get("a")
    assert [cache.get(key) for key in "abc"] == ["A", ABSENT, "C"]
    cache.put("d", "D", 90_000)
    assert [cache.get(key) for key in "acd"] == [ABSENT, ABSENT, "D"]
