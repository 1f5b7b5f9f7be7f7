"""What a version's package.json asks to have run."""

import json
from typing import Any

from refine_replay.history.fields import Fields


def package_scripts(fields: Fields, manifest: str) -> dict[str, Any]:
    """Empty if the manifest is absent or malformed, which the static checks report."""
    value = fields.get(manifest)
    try:
        package: Any = json.loads(value) if isinstance(value, str) else value
        return dict(package["scripts"])
    except (KeyError, TypeError, ValueError, RecursionError):
        return {}
