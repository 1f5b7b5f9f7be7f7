"""The requests that a script makes with `fetch` or Axios, directly or through helpers of the app."""

from collections.abc import Iterator
from typing import NamedTuple

from refine_replay.checks.lint.app.addresses import Address, Piece, address_of, spelled
from refine_replay.checks.lint.app.origins import origin_of
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.modules import imports_of
from refine_replay.syntax.project import Project
from refine_replay.syntax.values import SPREAD, Value, calls, declared, find

VERBS = ("get", "post", "put", "patch", "delete")


class Request(NamedTuple):
    """`method` is empty if unknown. `base` is that of an Axios instance.

    `helper` is the imported name that makes the request. One that is not `sent` only builds an address.
    """

    method: str
    address: Address
    line: int = 0
    base: Address = ()
    helper: str = ""
    is_sent: bool = True

    def through(self, helper: "Request") -> "Request":
        """A helper's address is what it puts before its first argument."""
        method = helper.method or self.method
        return helper._replace(method=method, address=helper.address + self.address, line=self.line)


class _Traffic(NamedTuple):
    requests: tuple[Request, ...]
    helpers: dict[str, Request]


_AXIOS = {f"axios.{verb}": Request(verb.upper(), ()) for verb in VERBS}


def requests_of(project: Project, field: str) -> list[Request]:
    """With the constants and the helpers that the file imports filled in."""
    found = []
    for request in project.summary(_read_traffic, field).requests:
        request = _filled(project, field, request)
        if not request.helper:
            found.append(request)
        elif helper := project.derived(_imported_helper, field, request.helper):
            found.append(request.through(helper))
    return found


def _imported_helper(project: Project, field: str, name: str) -> Request | None:
    home, name = origin_of(project, field, name) or ("", "")
    helper = project.summary(_read_traffic, home).helpers.get(name) if home in project else None
    return helper and _filled(project, home, helper)


def _filled(project: Project, field: str, request: Request) -> Request:
    """Only a base, which comes first, is looked for in other files."""

    def filled(address: Address) -> Address:
        name = address[0].name if address and address[0].text is None else ""
        return (Piece(project.derived(_imported_text, field, name), name), *address[1:]) if name else address

    return request._replace(address=filled(request.address), base=filled(request.base))


def _imported_text(project: Project, field: str, name: str) -> str | None:
    home, name = origin_of(project, field, name) or ("", "")
    address = address_of(declared(project.facts(home), name) if name and home in project else None)
    return None if any(piece.text is None for piece in address) else spelled(address)


def _read_traffic(facts: Facts) -> _Traffic:
    helpers = dict(_AXIOS) if "axios" in facts.text else {}
    for creation in calls(facts, "create") if helpers else ():
        if creation.dotted == "axios.create":
            base = _base_of(creation.argument(0))
            for name in _names(creation):
                helpers |= {f"{name}.{verb}": Request(verb.upper(), (), 0, base) for verb in VERBS}
    made = {call: list(_fetched(call)) for call in calls(facts, "fetch", "axios")}
    helpers |= dict(_address_builders(facts))
    for _ in range(3):  # A helper may go through another.
        for call in calls(facts, *{name.rpartition(".")[2] for name in helpers}):
            if call.arguments and (helper := helpers.get(call.dotted)) and call not in made:
                made[call] = [_asked_of(call).through(helper)]
                if any("baseURL" in option.resolved.entries for option in call.arguments[1:]):
                    made[call] = []
        count = len(helpers)
        helpers |= {name: helper for call, found in made.items() for name, helper in _wrapping(call, found)}
        if len(helpers) == count:
            break
    # A helper that is given only a variable asks for nothing that its own request does not.
    asking = (call for call in made if call.arguments and call.arguments[0].resolved.kind != "name")
    requests = [request for call in asking for request in made[call]]
    return _Traffic((*requests, *_through_imports(facts)), helpers)


def _through_imports(facts: Facts) -> Iterator[Request]:
    """Calls of an imported name, or of its method, whose first argument is written out."""
    own = (one for one in imports_of(facts) if one.source.startswith((".", "@/", "~", "#", "src/", "/")))
    names = {
        local for one in own for _, local in one.bindings if local[:1].islower() or local.startswith("API")
    } - {"cn"}
    words = [
        word for name in names for word in (f'{name}("', f"{name}('", f"{name}(`", f"{name}<", f"{name}(\n")
    ]
    words += [f"{name}.{verb}" for name in names for verb in ([""] if "api" in name.lower() else VERBS)]
    for call in find(facts, "call", *words) if words else ():
        if call.dotted.partition(".")[0] in names and call.arguments and call.arguments[0].terms:
            yield _asked_of(call)._replace(helper=call.dotted)


def _asked_of(call: Value) -> Request:
    method = next(filter(None, (one.entries.get("method") for one in call.arguments[1:])), None)
    return Request(((method and method.string) or "").upper(), address_of(call.arguments[0]), call.line)


def _fetched(call: Value) -> Iterator[Request]:
    callee = call.one("callee")
    if call.dotted not in ("fetch", "window.fetch", "axios") or not (call.arguments and callee):
        return
    if call.dotted == "fetch" and any(binder.inside("import") is None for binder in callee.binders):
        return  # The app's own function of that name.
    url, last = call.arguments[0].resolved, call.arguments[-1].resolved
    options = last.entries if last.kind == "object" else {} if last is url else {SPREAD: last}
    url, method = options.get("url", url), options["method"].resolved if "method" in options else None
    base = (Piece(None),) if "baseURL" in options else ()
    pairs = [(options["url"] if "url" in options else call.arguments[0], method)]
    # fetch(editing ? one : all, { method: editing ? "PUT" : "POST" })
    if method and url.kind == method.kind == "choice" and url.parts[0].text == method.parts[0].text:
        pairs = list(zip(url.parts[1:], method.parts[1:], strict=False))
    for address, verb in pairs:
        name = (verb.string or "") if verb else "" if SPREAD in options else "GET"
        yield Request(name.upper(), address_of(address), call.line, base)


def _base_of(settings: Value | None) -> Address:
    options = settings.resolved.entries if settings else {}
    if "baseURL" in options:
        return address_of(options["baseURL"])
    return (Piece(None),) if SPREAD in options or (settings and settings.resolved.kind != "object") else ()


def _address_builders(facts: Facts) -> Iterator[tuple[str, Request]]:
    """Functions such as `(path) => BASE + path`."""
    for value in find(facts, None, "URL}${", "BASE}${", "API}${", "URL + ", "BASE + ", "API + "):
        if value.terms and (value.role == "body" or (value.parent and value.parent.kind == "return")):
            yield from _wrapping(value, [Request("", address_of(value), is_sent=False)])


def _wrapping(value: Value, requests: list[Request]) -> Iterator[tuple[str, Request]]:
    """The function around a request as a helper, if the address ends with its first parameter."""
    function = value.inside("function")
    first = function.one("parameter") if function else None
    for request in requests:
        if function and first and request.address[-1] == Piece(None, first.name or first.parts[0].name):
            yield from ((name, request._replace(address=request.address[:-1])) for name in _names(function))


def _names(value: Value) -> list[str]:
    """What a function or an instance is called in its file, and by those that import it as the default."""
    holder, path = value, []
    if holder.parent and holder.parent.kind == "entry":
        holder = holder.parent
    if holder.parent and holder.parent.kind == "object":
        holder, path = holder.parent, [holder.name]
    named = holder.parent if holder.parent and holder.parent.kind == "binding" else holder
    names = [named.name] if named.kind in ("binding", "function") else []
    names += ["default"] if declared(value.facts, "default") is holder else []
    return [".".join([name, *path]) for name in names if name]
