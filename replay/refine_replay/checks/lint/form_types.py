"""Form types: a text input for what the backend's schema types as a number, a date or a boolean."""

from collections import defaultdict
from collections.abc import Iterator

from refine_replay.checks.faults import Fault
from refine_replay.checks.lint.app.schemas import schemas_of
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import SPREAD, find

_INPUTS = {"integer": "number", "number": "number", "boolean": "checkbox"}
_INPUTS |= {"date": "date", "date-time": "datetime-local"}
_MEANINGS = {"checkbox": "a boolean", "datetime-local": "a date and time"}
_OWN_HANDLING = {"readonly", "disabled", "inputmode", "pattern", ":type"}


class TextInput(Fault, frozen=True):
    check = "form-types"
    name: str
    wanted: str

    def sentence(self) -> str:
        meaning = _MEANINGS.get(self.wanted, f"a {self.wanted}")
        return f'{self.name} is {meaning} in the backend\'s schema. Give its input type="{self.wanted}".'


def faults_in(project: Project, field: str) -> Iterator[Fault]:
    if types := project.derived(_input_types):
        for name, line in project.summary(_text_inputs, field):
            if wanted := types.get(_plain(name)):
                yield TextInput(field, line, name, wanted, severity="warning")


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _input_types(project: Project) -> dict[str, str | None]:
    """For each name on whose type all schemas agree."""
    found: defaultdict[str, set[str | None]] = defaultdict(set)
    for schema in project.derived(schemas_of):
        for name, member in schema.members.items():
            found[_plain(name)].add(_INPUTS.get(member.type))
    return {name: types.pop() for name, types in found.items() if len(types) == 1 and name != "id"}


def _text_inputs(facts: Facts) -> list[tuple[str, int]]:
    found = []
    for tag in (one for one in find(facts, "element", "<input", "<Input") if one.name.lower() == "input"):
        given = {name.lower(): value for name, value in tag.entries.items()}
        spread = given[SPREAD].words.split() if SPREAD in given else []
        is_text = "type" not in given or given["type"].string == "text"
        if is_text and given.keys().isdisjoint(_OWN_HANDLING) and (not spread or "register" in spread[:-1]):
            bound = [given[key].string for key in ("name", "v-model") if key in given]
            bound += [spread[spread.index("register") + 1]] if spread else []
            bound += [value.name for value in given["value"].find("member")] if "value" in given else []
            bound += [
                given[key].name for key in ("value", "id") if key in given and given[key].kind != "operation"
            ]
            found += [(name.rpartition(".")[2], tag.line) for name in bound if name][:1]
    return found
