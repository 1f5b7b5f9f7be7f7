"""Requirements and conversion losses, as a file lists them. docs/requirements.md describes it."""

import re
from pathlib import Path

import msgspec

from refine_replay.errors import InputError
from refine_replay.verify.given_files import read_json, read_text

MOST = 200
_BULLET = re.compile(r"^([-*+]|\d{1,3}[.)])\s+(\[[ xX]\]\s+)?")


class Requirement(msgspec.Struct, frozen=True, omit_defaults=True):
    """A conversion loss has an `origin`, and the `reason` why an earlier stage could not convert it."""

    text: str
    id: str | int = ""
    origin: str = ""
    reason: str = ""

    @property
    def is_conversion_loss(self) -> bool:
        return bool(self.origin or self.reason)


class Asked(msgspec.Struct, frozen=True):
    """`request` is the user's own words."""

    request: str = ""
    requirements: tuple[Requirement, ...] = ()


class _Loss(msgspec.Struct):
    id: str | int
    origin: str
    text: str
    reason: str


class _File(msgspec.Struct, forbid_unknown_fields=True):
    request: str = ""
    requirements: list[str | Requirement] = []
    conversion_losses: list[_Loss] = []


def read_requirements(path: Path) -> Asked:
    """JSON, or text with one requirement on each line."""
    lines = [line.strip() for line in read_text(path).splitlines()]
    if path.suffix.lower() != ".json" and not re.match(r'\{|\[\s*["{]', "".join(lines)):
        listed = _File(requirements=[_BULLET.sub("", line) for line in lines if line and line[0] != "#"])
    else:
        given = read_json(path)
        try:
            listed = msgspec.convert({"requirements": given} if isinstance(given, list) else given, _File)
        except msgspec.ValidationError as error:
            raise InputError(f"{path} is not a list of requirements: {error}") from None
    losses = [
        Requirement(loss.text, loss.id, loss.origin or "unknown", loss.reason)
        for loss in listed.conversion_losses
    ]
    requirements = numbered([*listed.requirements, *losses])
    if len(requirements) > MOST:
        raise InputError(f"{path} lists more than {MOST} requirements, which is the limit")
    if not (requirements or listed.request.strip()):
        raise InputError(f"{path} lists no requirement, and holds no request")
    if blank := [each.id for each in requirements if not each.text.strip()]:
        raise InputError(f"{path}: the requirement {blank[0]} has no text")
    ids = [each.id for each in requirements]
    if repeated := [each for each in ids if ids.count(each) > 1]:
        raise InputError(f"{path}: two requirements have the id {repeated[0]}")
    return Asked(listed.request, requirements)


def numbered(given: list[str | Requirement]) -> tuple[Requirement, ...]:
    """Those with no id of their own become R1, R2 and so on."""
    whole = [Requirement(each) if isinstance(each, str) else each for each in given]
    taken = {each.id for each in whole}
    free = (f"R{n}" for n in range(1, 2 * len(whole) + 1) if f"R{n}" not in taken)
    return tuple(msgspec.structs.replace(each, id=str(each.id) or next(free)) for each in whole)
