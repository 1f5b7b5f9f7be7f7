"""What a backend offers: from its OpenAPI document where it has one, and from its routes otherwise."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

_CREATING_WORDS = frozenset({"create", "add", "new", "save", "insert", "submit"})
_READING_WORDS = frozenset({"get", "list", "all", "view", "show"})
_ACTIONS = re.compile(
    r"log_?(in|out)|sign_?(in|out)|token|auth|search|query|bulk|batch|delete|remove|update|edit"
)


@dataclass(frozen=True)
class Operation:
    """`path` has its parameters in braces. `body` and `query` are JSON Schemas of objects.

    Unless it `is_declared`, they hold only the names that its handler was seen to read.
    """

    method: str
    path: str
    body: Mapping[str, Any] | None = None
    query: Mapping[str, Any] = field(default_factory=dict)
    is_form: bool = False
    is_declared: bool = False
    answers_201: bool = False
    field: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def parameters(self) -> list[str]:
        return re.findall(r"\{([^}]*)\}", self.path)

    @property
    def is_of_one(self) -> bool:
        """Whether the path ends with a parameter, as that of one record does."""
        return self.path.rstrip("/").endswith("}")

    @property
    def words(self) -> list[str]:
        """Those of the last segment that names a thing."""
        segments = [words_of(part) for part in self.path.split("/") if not part.startswith("{")]
        named = (
            [w for w in words if w not in _CREATING_WORDS | _READING_WORDS] for words in reversed(segments)
        )
        return next(filter(None, named), [])

    @property
    def noun(self) -> str:
        return singular("".join(self.words))

    def matches(self, path: str) -> bool:
        pattern = "[^/]+".join(map(re.escape, re.split(r"\{[^}]*\}", self.path.rstrip("/"))))
        return bool(re.fullmatch(pattern, path.partition("?")[0].rstrip("/")))


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+(?![a-z])", name)]


def singular(noun: str) -> str:
    """Not always a word, but the same for a noun and its plural."""
    return re.sub(r"(ie|y)$", "i", noun.replace("people", "person").rstrip("s")).rstrip("es")


def operation_at(operations: Sequence[Operation], method: str, path: str) -> Operation | None:
    matching = [each for each in operations if each.method == method and each.matches(path)]
    return min(matching, key=lambda each: len(each.parameters), default=None)


def readers_of(create: Operation, operations: Sequence[Operation]) -> list[Operation]:
    """The routes that may show what it creates. A form's result may be on the home page."""
    reads = [each for each in operations if each.method == "GET"]
    return [each for each in reads if each.noun == create.noun or (create.is_form and each.path == "/")]


def create_routes(operations: Sequence[Operation]) -> list[Operation]:
    """The POST routes that make a record, and not those that log in, search or act on one."""

    def creates(route: Operation) -> bool:
        if route.method != "POST" or route.is_of_one or _ACTIONS.fullmatch("_".join(route.words[-1:])):
            return False
        is_read = any(each.noun == route.noun for each in readers_of(route, operations))
        is_named_so = _CREATING_WORDS.intersection(words_of(route.path)) or "".join(route.words).endswith("s")
        return route.answers_201 or is_read or bool(is_named_so)

    return list(filter(creates, operations))


def declared_operations(document: Any, routes: Sequence[Operation]) -> list[Operation]:
    """Empty unless `document` is OpenAPI 3. `routes` say where in the source each is handled."""
    with suppress(AttributeError, KeyError, TypeError):
        declared = list(_declared(document)) if "openapi" in document else []
        handlers = (operation_at(routes, each.method, each.path) for each in declared)
        return [
            replace(each, field=handler.field, line=handler.line) if handler else each
            for each, handler in zip(declared, handlers, strict=True)
        ]
    return []


def _declared(document: Mapping[str, Any]) -> Iterator[Operation]:
    for path, item in document["paths"].items():
        for method in ("get", "post", "put", "patch", "delete"):
            if (about := item.get(method)) is None:
                continue
            content = resolved(about.get("requestBody", {}), document).get("content", {})
            kind = min(content, key=lambda kind: "json" not in kind, default="")
            parameters = [resolved(each, document) for each in about.get("parameters", ())]
            needed = {
                p["name"]: p.get("schema", {}) for p in parameters if p["in"] == "query" and p.get("required")
            }
            yield Operation(
                method.upper(),
                path,
                content[kind].get("schema", {}) if kind else None,
                {"properties": needed, "required": list(needed)},
                is_form="form" in kind,
                is_declared=True,
                answers_201="201" in about.get("responses", ()),
            )


def resolved(schema: Any, document: Any) -> dict[str, Any]:
    """With its `$ref` followed. Empty if that leads nowhere."""
    for _ in range(10):
        if not isinstance(schema, Mapping):
            break
        if "$ref" not in schema:
            return dict(schema)
        target = document
        for key in str(schema["$ref"]).split("/")[1:]:
            target = target.get(key) if isinstance(target, Mapping) else None
        schema = target
    return {}
