"""What one file of a backend serves, in any language."""

from typing import NamedTuple

ANY_METHOD = ""


class Endpoint(NamedTuple):
    method: str
    pattern: str


class Router(NamedTuple):
    """An app is the root of its routes. Any other router is served only where it is mounted."""

    is_app: bool
    prefix: str = ""


class Mount(NamedTuple):
    """`router` serves `child` under `prefix`. The child is a router of this file, or what `source` exports."""

    router: str
    prefix: str
    child: str
    source: str = ""
    replaces_prefix: bool = False


class Served(NamedTuple):
    """`routes` pair each endpoint with the name of its router. `ports` are those that it may listen on."""

    routers: dict[str, Router]
    routes: tuple[tuple[str, Endpoint], ...] = ()
    mounts: tuple[Mount, ...] = ()
    ports: frozenset[str] = frozenset()


NOTHING = Served({})
