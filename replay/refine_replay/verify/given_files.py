"""The small files that `verify` is given beside an app: scenarios, requirements and a contract."""

from pathlib import Path
from typing import Any

from refine_replay import limits
from refine_replay.errors import InputError
from refine_replay.model.values import parse_json


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limits.FIELD_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
    if len(text) > limits.FIELD_CHARACTERS:
        raise InputError(f"{path} has more than {limits.FIELD_CHARACTERS:,} characters, which is the limit")
    return text


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return parse_json(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_contract(path: Path) -> dict[str, Any]:
    """An OpenAPI document, in JSON or YAML."""
    import yaml

    text = read_text(path)
    try:
        document = read_json(path) if text.lstrip().startswith("{") else yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{path} is not an OpenAPI document: {' '.join(str(error).split())}") from None
    if not (isinstance(document, dict) and isinstance(document.get("paths"), dict)):
        raise InputError(f"{path} is not an OpenAPI document: it has no `paths`")
    return document
