"""The policies, as data."""

from dataclasses import dataclass

from refine_replay.errors import InputError
from refine_replay.model.records import PolicyName
from refine_replay.model.verdicts import RuleName

MAX_RETRIES = 2
DEFAULT_POLICY: PolicyName = "strict"


@dataclass(frozen=True, slots=True)
class Policy:
    name: PolicyName
    rule: RuleName | None
    repeats_all_feedback: bool
    explains_failure: bool


POLICIES: dict[PolicyName, Policy] = {
    "legacy": Policy("legacy", rule=None, repeats_all_feedback=False, explains_failure=False),
    "guarded": Policy("guarded", rule="names-size", repeats_all_feedback=False, explains_failure=False),
    "strict": Policy("strict", rule="substance", repeats_all_feedback=True, explains_failure=True),
}


def policy_named(name: PolicyName) -> Policy:
    if name not in POLICIES:
        raise InputError(f"there is no policy {name!r}; the policies are {', '.join(POLICIES)}")
    return POLICIES[name]
