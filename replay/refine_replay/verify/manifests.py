"""What a version's package.json declares."""

import json
from typing import Any

from refine_replay.model.fields import Fields


def package_section(fields: Fields, manifest: str, section: str) -> dict[str, Any]:
    """Empty if the manifest is absent or malformed, which the static checks report."""
    value = fields.get(manifest)
    try:
        package: Any = json.loads(value.removeprefix("\ufeff")) if isinstance(value, str) else value
        return dict(package[section])
    except (KeyError, TypeError, ValueError, RecursionError):
        return {}


def build_script(fields: Fields, manifest: str) -> str | None:
    """What builds the app. One that is only ever served by Vite builds with Vite."""
    scripts = package_section(fields, manifest, "scripts")
    if "build" in scripts:
        return str(scripts["build"])
    return "vite build" if any(str(line).split()[:1] == ["vite"] for line in scripts.values()) else None
