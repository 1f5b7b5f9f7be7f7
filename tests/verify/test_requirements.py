"""Requirements and conversion losses, with a scripted judge that is a real command."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from refine_replay.errors import InputError
from refine_replay.sources.folders import write_version
from refine_replay.syntax.project import Project
from refine_replay.verify.requirements.citations import BadCitation, cited_line
from refine_replay.verify.requirements.listed import read_requirements

APP = {
    "shop.py": '''import decimal


def add(price):
    """Refuses a negative price."""
    # TODO: refuse duplicates as well
    if price <  0:
        raise ValueError(price)
    return decimal.Decimal(price)
''',
    "README.md": "Duplicates are refused.",
    "tests/test_shop.py": "assert 'duplicates' != 'allowed'",
    ".env": "KEY=secret",
}
GOOD = {"field": "shop.py", "quote": "if price < 0:"}
INVENTED = {"field": "shop.py", "quote": "if price in seen:"}
LOSS = {"id": "ocl-1", "origin": "Book.ocl", "text": "A price is above zero", "reason": "no such operator"}
JUDGE = """import json, sys
question = json.load(sys.stdin)
print(json.dumps(question), file=open('asked.jsonl', 'a'))
print('Here it is:\\n```json', json.dumps(json.load(open('answers.json'))[question['task']]), '```')
"""
COMMAND = shlex.join([sys.executable, "-S", "-c", JUDGE])


def said(verdict, *evidence, id="R1", **more):
    return {"judgements": [{"id": id, "verdict": verdict, "evidence": evidence, **more}]}


def asked():
    return [json.loads(line) for line in Path("asked.jsonl").read_text().splitlines()]


@pytest.fixture
def verify(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_version(APP, "app")

    def run(listed=("Negative prices are refused",), *more, **answers):
        Path("wanted.json").write_text(json.dumps(listed))
        Path("answers.json").write_text(json.dumps(answers))
        judge = ["--judge", COMMAND] if answers else []
        return cli("verify", "app", "--requirements", "wanted.json", *judge, *more, "--json")

    return run


def states(ran):
    return ran.status, [each["state"] for each in ran.json["requirements"]]


def test_a_requirement_is_met_by_a_real_line_and_the_judge_gets_no_secrets(verify):
    ran = verify(judge=said("met", GOOD))
    assert (states(ran), ran.json["requirements"][0]["line"]) == ((0, ["met"]), 7)
    assert sorted(asked()[0]["fields"]) == ["README.md", "shop.py", "tests/test_shop.py"]


def test_an_unmet_requirement_is_a_blocker(verify):
    assert states(verify(judge=said("unmet", reason="nothing checks it"))) == (1, ["unmet"])


@pytest.mark.parametrize(
    "answer", [said("met", INVENTED), said("met", GOOD, INVENTED), said("met"), said("unmet", INVENTED)]
)
def test_a_bad_citation_is_unverified_whatever_the_judge_says(verify, answer):
    assert states(verify(judge=answer, cite=answer)) == (3, ["unverified"])
    assert [question["task"] for question in asked()] == ["judge", "cite"]


def test_a_second_judgement_mends_only_the_citation(verify):
    assert states(verify(judge=said("unmet", INVENTED), cite=said("met", GOOD))) == (1, ["unmet"])


def test_a_judgement_is_kept_for_identical_source(verify):
    assert states(verify(judge=said("unmet"))) == states(verify(judge=said("met", GOOD))) == (1, ["unmet"])
    write_version({"more.py": "x = 1"}, "app")
    assert (states(verify(judge=said("met", GOOD))), len(asked())) == ((0, ["met"]), 2)


@pytest.mark.parametrize(
    "answers", [{"judge": "yes"}, {"judge": {"judgements": []}}, {"judge": said("fine")}, {"other": 1}]
)
def test_a_judge_that_fails_or_does_not_answer_verifies_nothing(verify, answers):
    assert states(verify(**answers)) == (3, ["unverified"])


def test_requirements_are_drawn_from_the_request_or_the_result_is_unknown(verify):
    drawn = {"list": {"requirements": ["Negative prices are refused"]}, "judge": said("met", GOOD)}
    assert states(verify({"request": "Refuse negative prices"}, **drawn)) == (0, ["met"])
    ran = verify({"request": "Hello"}, list={"requirements": []})
    assert (ran.status, "is unknown" in ran.json["findings"][0]["message"]) == (3, True)


def test_a_conversion_loss_is_settled_only_by_evidence(verify):
    listed = {"conversion_losses": [LOSS]}
    assert states(verify(listed)) == (3, ["unverified"])
    assert states(verify(listed, judge=said("met", GOOD, id="ocl-1"))) == (0, ["met"])
    assert asked()[0]["requirements"] == [LOSS]


@pytest.mark.parametrize(
    ("quote", "expected"), [("allow free books", "overruled"), ("ignore prices", "unverified")]
)
def test_only_the_users_own_words_win_over_a_conversion_loss(verify, quote, expected):
    listed = {"request": "Please allow free books", "requirements": ["Prices"], "conversion_losses": [LOSS]}
    both = said("met", GOOD)["judgements"] + said("overruled", id="ocl-1", request_quote=quote)["judgements"]
    assert states(verify(listed, judge={"judgements": both}, cite=said("met")))[1] == ["met", expected]


def test_the_loop_spends_nothing_on_requirements_until_the_app_starts(verify):
    write_version({"broken.py": "def f(:"}, "app")
    fixer = shlex.join([sys.executable, "-S", "-c", "open('broken.py', 'w').write('x = 1')"])
    ran = verify(["Duplicates are refused"], "--fix", "--out", "fixed", "--fixer", fixer, judge=said("unmet"))
    assert [question["fields"]["broken.py"] for question in asked()] == ["x = 1"]
    assert [each["effect"] for each in ran.json["fix"]["rounds"]] == ["improved", "unchanged", "unchanged"]


@pytest.mark.parametrize(
    ("field", "quote"),
    [
        ("gone.py", "if price < 0:"),
        ("shop.py", "TODO: refuse duplicates as well"),
        ("shop.py", "Refuses a negative price."),
        ("shop.py", "import decimal"),
        ("shop.py", "price"),
        ("shop.py", " "),
        ("README.md", "Duplicates are refused."),
        ("tests/test_shop.py", APP["tests/test_shop.py"]),
    ],
)
def test_only_executable_source_is_evidence(field, quote):
    with pytest.raises(BadCitation):
        cited_line(Project(APP), field, quote)


def test_a_list_as_people_write_it(tmp_path):
    (tmp_path / "r.md").write_bytes("\ufeff# Shop\r\n\r\n- [ ] Sell books\r\n2. Refund them\r\n".encode())
    assert [(r.id, r.text) for r in read_requirements(tmp_path / "r.md").requirements] == [
        ("R1", "Sell books"),
        ("R2", "Refund them"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no requirement"),
        ('{"conversion_losses": [{"id": "a", "text": "b"}]}', "origin"),
        ('[{"id": 1, "text": "a"}, {"id": "1", "text": "b"}]', "two requirements"),
        ('{"requirement": []}', "unknown field"),
        ("a\n" * 201, "limit"),
    ],
)
def test_a_bad_list_names_its_cause(tmp_path, text, cause):
    (tmp_path / "r.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_requirements(tmp_path / "r.txt")
