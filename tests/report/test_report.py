import re
import shlex
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from refine_replay.errors import InputError
from refine_replay.store import Snapshot
from refine_replay_tui.report import write_report
from tests.histories import app, history, snapshot_of
from tests.report.samples import MARKUP, every_kind_of_incident, losing

FORMATS = ("markdown", "html")
SECTIONS = [
    "What happened",
    "What was lost",
    "The cause",
    "What to do next",
]


class Page(HTMLParser):
    """A report as a viewer would read it."""

    def __init__(self, report, format):
        super().__init__()
        self.tags, self.attributes, self.headings, self.text = [], set(), [], ""
        self.feed(report if format == "html" else MarkdownIt("gfm-like").render(report))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, value in attrs if not (name == "href" and value.startswith("#"))}

    def handle_data(self, data):
        self.text += data * (self.lasttag != "style")
        self.headings += [data] * (self.lasttag == "h2" and bool(data.strip()))


@pytest.fixture
def report(cli, tmp_path_factory):
    def read(records, *arguments, format="markdown"):
        with snapshot_of(tmp_path_factory.mktemp("report"), records) as snapshot:
            ran = cli("report", snapshot.path, "--format", format, *arguments)
        assert ran.status == 0, ran.err
        return Page(ran.out, format)

    return read


@pytest.fixture(scope="module")
def all_kinds(tmp_path_factory):
    records = [record for own in every_kind_of_incident("Private words").values() for record in own]
    with snapshot_of(tmp_path_factory.mktemp("kinds"), records) as snapshot:
        return snapshot.path


@pytest.mark.parametrize("format", FORMATS)
def test_it_tells_the_incident_from_cause_to_recovery(report, format):
    page = report(losing("Add a phone field") + losing("Add a map", name="cafe"), "shop", format=format)
    assert page.headings[:4] == SECTIONS
    for said in (
        "Incident report: shop",
        "The app is still damaged.",
        "That happened 2 times",
        "“Add a phone field”",
        "The retry was given only attempt 1's fragment of the app",
        "would have blocked it",
        "refine-replay graft",
        "If that fails, restore v1",
        "history.db shop --out recovered",
    ):
        assert said in page.text
    assert "Add a map" not in page.text and "cafe" not in page.text


@pytest.mark.parametrize("name", every_kind_of_incident(""))
def test_the_customer_reads_no_term_id_or_command_of_ours(cli, all_kinds, name):
    ran = cli("report", all_kinds, name, "--customer")
    assert (ran.status, ran.out.startswith(f"# A report on your app, {name}")) == (0, True)
    assert not re.findall(r"\b(?:refine|anchor|graft|legacy|guarded|strict|substance|verdict|v\d)\b", ran.out)


@pytest.mark.parametrize("format", FORMATS)
def test_with_no_app_it_takes_the_worst_and_adds_the_fleet(report, format):
    page = report(history({"fields": app()}, {"fields": app()}, name="calm") + losing("More"), format=format)
    assert page.headings[:7] == [
        "The worst apps",
        "How the models compare",
        "The worst incident: shop",
        *SECTIONS,
    ]
    assert "Of 2 edits on new, 2 lost over 60% of the JavaScript" in page.text


def test_with_no_incident_it_says_so(report):
    records = history({"fields": app()}, {"fields": app()})
    assert (
        "No incident is open in 2 " in report(records + history(*[{"fields": app()}] * 2, name="cafe")).text
    )
    assert "No incident was found" in report(records, "shop").text


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("words", [MARKUP, "# no heading", "1. no list", "- [ ] ~~no~~ $task$ _at_ all \\"])
def test_users_text_stays_text(report, format, words):
    def page(text):
        records = losing(text, name=text, model=text) + losing(text, name=f"{text} too", model=text)
        return report(
            [record | {"id": record["id"].replace("v2", text)} for record in records], format=format
        )

    tame, wild = page("plain words"), page(words)
    assert f"“{words}”" in wild.text
    assert f"The worst incident: {words}" in wild.text
    assert wild.attributes == tame.attributes
    assert set(wild.tags) | {"code"} == set(tame.tags) | {"code"}
    for structure in ("h1", "h2", "li", "td", "strong", "a"):
        assert wild.tags.count(structure) == tame.tags.count(structure)


@pytest.mark.parametrize("format", FORMATS)
def test_line_breaks_and_control_characters_are_made_visible(report, format):
    page = report(losing("one\n\n## two\x1b[2J\u202e\ud800"), format=format)
    assert "“one↵↵## two␛[2J<U+202E>" in page.text
    assert "two" not in page.headings


def test_the_command_to_run_is_quoted_for_a_shell(report):
    name = "-o $(reboot); 'x'"
    [command] = [
        line for line in report(losing("More", name=name)).text.splitlines() if "--out recovered" in line
    ]
    assert shlex.split(command)[-3::2] == ["--", name]


@pytest.mark.parametrize("name", every_kind_of_incident(""))
def test_redacting_leaves_out_all_that_users_and_models_wrote(cli, all_kinds, name):
    if name != "healthy":
        assert cli("mark", all_kinds, f"{name}/v2", "confirmed", "--note", "A private note").status == 0
    whole = Page(cli("report", all_kinds, name).out, "markdown").text
    assert "private" in whole.lower() and "**" not in whole
    for format in FORMATS:
        ran = cli("report", all_kinds, name, "--redact", "--format", format)
        assert (ran.status, "What happened" in ran.out) == (0, True)
        assert [line for line in ran.out.lower().splitlines() if "private" in line] == []


def test_a_file_gets_the_format_of_its_name_and_is_not_overwritten(cli, all_kinds, tmp_path):
    page, text = tmp_path / "shop.HTML", tmp_path / "shop.md"
    for path, start in ((page, "<!doctype html>"), (text, "# Incident report: shop")):
        assert cli("report", all_kinds, "shop", "--out", path).out == ""
        assert path.read_text(encoding="utf-8").startswith(start)
    again = cli("report", all_kinds, "stuck", "--out", text)
    assert (again.status, "exists already" in again.err) == (2, True)
    with Snapshot(all_kinds) as snapshot, pytest.raises(InputError, match="exists already"):
        write_report(snapshot, "stuck", text, "substance")
    assert "report: shop" in text.read_text(encoding="utf-8")
    assert cli("report", all_kinds, "stuck", "--out", text, "--force").status == 0
    assert "The customer is stuck" in text.read_text(encoding="utf-8")


def test_bad_input_is_refused_before_anything_is_written(cli, all_kinds, tmp_path):
    with Snapshot(tmp_path / "empty.db", create=True) as empty:
        cases = [
            ((all_kinds, "shpo", "-o", tmp_path / "r.md"), "there is no app 'shpo'"),
            ((all_kinds, "-o", all_kinds, "--force"), "is a database"),
            ((all_kinds, "-o", tmp_path), "is a folder"),
            ((all_kinds, "-o", tmp_path / "no" / "r.md"), "does not exist"),
            ((empty.path, "-o", tmp_path / "r.md"), "is empty"),
        ]
    for arguments, cause in cases:
        ran = cli("report", *arguments)
        assert (ran.status, cause in ran.err) == (2, True), ran.err
    assert not (tmp_path / "r.md").exists()
