"""Settings: a TOML file, with `REFINE_REPLAY_<NAME>` variables over it."""

import os
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import platformdirs

from refine_replay.errors import InputError

PROGRAM = "refine-replay"


@dataclass(frozen=True)
class Settings:
    incident_gap_hours: float = 24.0
    glue_start: str = "<!-- platform-glue:start -->"
    glue_end: str = "<!-- platform-glue:end -->"
    browser: str = ""
    platform_api: str = ""
    packages: str = ""
    data_dir: str = ""

    @property
    def data_folder(self) -> Path:
        return Path(self.data_dir).expanduser() if self.data_dir else platformdirs.user_data_path(PROGRAM)


def settings_path() -> Path:
    named = os.environ.get("REFINE_REPLAY_SETTINGS")
    return Path(named) if named else platformdirs.user_config_path(PROGRAM) / "settings.toml"


def load_settings() -> Settings:
    path = settings_path()
    given: dict[str, Any] = {}
    if path.exists() or os.environ.get("REFINE_REPLAY_SETTINGS"):
        try:
            given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read the settings in {path}: {error}") from error
    kinds: dict[str, Any] = {setting.name: type(setting.default) for setting in fields(Settings)}
    if unknown := sorted(given.keys() - kinds.keys()):
        raise InputError(f"{path}: there is no setting {unknown[0]!r}; the settings are {', '.join(kinds)}")
    for name, kind in kinds.items():
        value = os.environ.get(f"REFINE_REPLAY_{name.upper()}", given.get(name))
        if value is not None:
            try:
                given[name] = kind(value)
            except (TypeError, ValueError):
                raise InputError(f"the setting {name} must be a number, not {value!r}") from None
    settings = Settings(**given)
    if not 0 <= settings.incident_gap_hours < 1e6:
        raise InputError("the setting incident_gap_hours must lie between 0 and 1,000,000")
    if not (settings.glue_start and settings.glue_end):
        raise InputError("the settings glue_start and glue_end cannot be empty")
    return settings
