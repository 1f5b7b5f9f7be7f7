"""Database URLs, and keeping their passwords out of sight."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from refine_replay.errors import InputError

_SCHEME = re.compile(r"(?:jdbc:)?([a-z][a-z0-9]*)(?:\+\w+)?://", re.IGNORECASE)
# People paste passwords that hold @, / or # as they are, so only an @ that a host follows ends one.
_LOGIN = re.compile(
    r"(?!(?:[^:/@]*)(?::\d+)?(?:/[\w.%-]*)?\?\w+=)([^:/]*):(.*?)@(?=[^@?]*(?:\?\w+=.*)?$)", re.DOTALL
)
_SECRET_PARAMETER = re.compile(r"(?<=[?&])(\w*(?:pass|pwd|secret|token)(?!file)\w*)=([^&]*)&?", re.IGNORECASE)
_KEYWORD_STRING = re.compile(r"(?:^|[\s;])(?:host|server|dbname|user|password|service)\s*=", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class DatabaseUrl:
    """`public` may be shown and stored. The secrets travel apart, so no driver can quote them in an error."""

    scheme: str
    public: str
    secrets: dict[str, str] = field(default_factory=dict, repr=False)


def database_url(text: str) -> DatabaseUrl | None:
    """None if the text is a path."""
    start = _SCHEME.match(text.strip())
    if not start:
        if _KEYWORD_STRING.search(text) and " " in text:
            raise InputError("give a database as a URL, such as postgresql://user@host/name")
        return None
    scheme, rest = start[1].lower(), text.strip()[start.end() :]
    if scheme in ("sqlite", "sqlite3"):
        return DatabaseUrl("sqlite", f"sqlite://{rest}")
    if scheme not in ("postgres", "postgresql"):
        is_remote_git = scheme in ("http", "https", "ssh", "git")
        advice = "download or clone it first" if is_remote_git else "export the rows as CSV or JSON Lines"
        raise InputError(f"{scheme}:// is not read, only postgresql:// and sqlite://; {advice}")
    rest, secrets = _without_secrets(rest)
    return DatabaseUrl("postgresql", f"postgresql://{rest}", secrets)


def hide_passwords(argument: str) -> str:
    """A command's argument as it may be quoted back, in case it is a URL in the wrong place."""
    start = _SCHEME.search(argument)
    return argument[: start.end()] + _without_secrets(argument[start.end() :])[0] if start else argument


def _without_secrets(rest: str) -> tuple[str, dict[str, str]]:
    secrets = {}
    if login := _LOGIN.match(rest):
        secrets["password"] = unquote(login[2])
        rest = f"{login[1]}@{rest[login.end() :]}"
    secrets |= {name.lower(): unquote(value) for name, value in _SECRET_PARAMETER.findall(rest)}
    return _SECRET_PARAMETER.sub("", rest).rstrip("?&"), secrets
