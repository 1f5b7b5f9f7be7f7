import json
import random
import re
from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from refine_replay.curation.layout import find_fixtures
from refine_replay.curation.pins import observe
from refine_replay.curation.reading import read_fixture
from refine_replay.curation.records import Case, Fixture, Origin, Pins
from refine_replay.curation.redaction import redact
from refine_replay.curation.vocabulary import every_kept_word
from refine_replay.curation.writing import render
from refine_replay.history.fields import SENTINEL, omitted
from refine_replay.history.records import Attempt
from tests.curation.samples import CORPUS

KEPT = set(every_kept_word())
ALPHABETS = [
    "abcdefghijklmnopqrstuvwxyz",
    "0123456789",
    "aeéñßçü",
    "бвгдаеия",
    "顧客様予約",
    "कखगिीु्",
    "٠١٢٣٤ابت",
]
words = st.one_of([st.text(alphabet, min_size=5, max_size=12) for alphabet in ALPHABETS])
PLACES = [
    "function {0}() {{}}",
    "const load{1} = use{1}(user_{0}, ${0}, {2}_KEY);",
    "// ... existing {0} code, rest of {0} unchanged",
    "/* 其余{0}不变 */",
    '"\\n{0}", `{0}`, /{0}/, "C:\\\\{0}"',
    '<p id="x-{0}" data-{0}>{0}’s “{1}”</p>',
    ".{0} {{ color: #{0} }}",
    "https://{0}.example/{0}?{0}={0}",
]


def code(text, seed=1):
    return redact(Case({"js": text}, {}), random.Random(seed)).parent["js"]


def everything_about(word, place):
    text = place.format(word, word.capitalize(), word.upper())
    fields = {"js": text, f"src/{word}.{word}": text, "spec": {word: [word, {"a": omitted("binary", word)}]}}
    if word.isascii() and word.isdigit():
        fields["numbers"] = [int(word), float(f"{word}.5")]
    attempts = (Attempt(fields, (text,), word, extra={word: word}), Attempt(text))
    return Case(fields, None, attempts, text, (word,), Origin(word, word, word))


def written(case):
    files = render(Fixture("sequence", None, "why", case, Pins()))
    texts = [
        json.dumps(json.loads(content), ensure_ascii=False) if name.endswith(".json") else content.decode()
        for name, content in files.items()
    ]
    return "\n".join([*files, *texts]).lower()


@given(words, st.sampled_from(PLACES), st.randoms(use_true_random=True))
def test_no_word_of_the_customers_survives(word, place, rng):
    assume(word not in KEPT and word not in written(everything_about("x", place)))
    case = everything_about(word, place)
    assert word in written(case)
    assert word not in written(redact(case, rng))


@given(st.text(), st.randoms(use_true_random=True))
def test_lengths_and_punctuation_are_kept(text, rng):
    redacted = redact(Case({"js": text}, {}, request=text), rng)
    for result in (redacted.parent["js"], redacted.request):
        assert len(result) == len(text)
        assert all(
            new == old for old, new in zip(text, result, strict=True) if old.isascii() and not old.isalnum()
        )


@given(st.sets(st.from_regex(r"[A-Za-z_$][A-Za-z0-9_$]{0,6}", fullmatch=True), max_size=200))
def test_distinct_names_stay_distinct(names):
    assert len(set(code(" ".join(sorted(names))).split())) == len(names)


@pytest.mark.parametrize("folder", find_fixtures(CORPUS), ids=lambda folder: folder.name)
def test_our_corpus_keeps_its_verdicts_and_loses_its_words(folder):
    case = read_fixture(folder).case
    redacted = redact(case, random.Random(1))
    assert observe(redacted) == observe(case)
    assert not re.search("shed|borrow|drill|loan|phone|deposit", written(redacted))


def test_the_kept_words_say_nothing_of_a_business():
    telling = "acme booking invoice patient salary diagnosis customer loan smith london recipe wedding lawyer"
    assert KEPT.isdisjoint(telling.split())


def test_what_the_checks_read_is_kept():
    text = code(
        "export async function saveBooking() { document.getElementById('x'); } // rest of Acme unchanged"
    )
    name, firm = text[22:33], text[-14:-10]
    assert (
        text
        == f"export async function {name}() {{ document.getElementById('x'); }} // rest of {firm} unchanged"
    )
    assert re.fullmatch("[a-z]{4}[A-Z][a-z]{6}", name)
    assert re.fullmatch("bcrypt==4.2.0 [a-z]{4}==(?!72)[0-9]{2}", code("bcrypt==4.2.0 acme==72"))
    assert code(SENTINEL) == SENTINEL


def test_imports_ids_and_routes_still_meet():
    fields = {
        "src/Pricing.tsx": '<a id="pay-now" href="/plans">',
        "main.js": '"./src/Pricing" "#pay-now" "/plans"',
    }
    (path, page), (_, script) = redact(Case(fields, {})).parent.items()
    element, route = re.findall('"(.*?)"', page)
    assert script == f'"./{path.removesuffix(".tsx")}" "#{element}" "{route}"'
    assert "Pricing" not in path


def test_numbers_colours_and_escapes_change_and_stay_valid():
    original = (
        "[4111111111111111, 0xBEEF, 0b1011001, 12_500, 4.75e3, 0.05, 90j, '\\u9867\\xe9\\U00020bb7\\n']"
    )
    for seed in range(20):
        for old, new in zip(eval(original), eval(code(original, seed)), strict=True):
            assert type(new) is type(old)
        assert not re.search("4111111111111111|BEEF|9867|20bb7", code(original, seed))
        assert re.fullmatch(r"#[0-9a-f]{6} \d\dpx", code("#c0ffee 12px", seed))


def test_even_keywords_leave_a_request():
    case = Case({"js": "class"}, {}, request="Delete the class table")
    assert not re.search("Delete|class|table", redact(case).request)
    assert redact(case).parent == case.parent


def test_a_guessed_word_cannot_be_confirmed():
    case = Case({"js": "confidential"}, {})
    assert redact(case).parent != redact(case).parent
    assert code("confidential") == code("unremarkable")
    assert redact(case).origin == replace(case.origin, redacted=True)
