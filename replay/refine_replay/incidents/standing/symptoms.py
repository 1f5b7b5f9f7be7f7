"""A live fault as its customer would meet it, in one clause."""

from refine_replay.checks.breakage.imports import UnmetImport
from refine_replay.checks.breakage.methods import MissingMethod
from refine_replay.checks.breakage.removals import RemovedInUse
from refine_replay.checks.breakage.undefined import UndefinedName
from refine_replay.checks.faults import Fault
from refine_replay.checks.lint.endpoints import UnansweredRequest
from refine_replay.checks.lint.routes import DeadLink, NoHomePage
from refine_replay.checks.lint.stubs import Stub
from refine_replay.incidents.summaries import short_path

# These keep a file from loading at all, so they are told before the others.
_UNREADABLE = ("syntax", "cut-off", "debris", "encoding")
_UNLOADABLE = ("local-imports", "removed-in-use", "undefined-name")


def gravity(fault: Fault) -> int:
    """Lowest for the gravest."""
    return 0 if fault.check in _UNREADABLE else 1 if fault.check in _UNLOADABLE else 2


def symptom(fault: Fault, culprit: str) -> str:
    file = short_path(fault.field)
    match fault:
        case DeadLink(label=label, path=path):
            link = f"the {label} link" if label else "a link"
            return f"{link} in {file} goes to {path}, which has had no route since {culprit}"
        case UnansweredRequest(method=method, path=path):
            return f"{file} calls {f'{method} {path}'.strip()}, which has had no route since {culprit}"
        case NoHomePage():
            return f"the app opens on no page, as / has had no route since {culprit}"
        case Stub(method=method, path=path):
            return f"the handler of {f'{method} {path}'.strip()} has been a stub since {culprit}"
        case UnmetImport(source=source, name="", verb=verb):
            return f"{file} {verb} {source}, which has been missing since {culprit}"
        case UnmetImport(source=source, name=name, verb=verb):
            what = "the default export" if name == "default" else name
            return f"{file} {verb} {what} from {source}, which has lacked it since {culprit}"
        case UndefinedName(name=name):
            return f"{file} uses {name}, which has been undefined since {culprit}"
        case MissingMethod(owner=owner, name=name):
            return f"{file} calls {name}, which {owner} has lacked since {culprit}"
        case RemovedInUse(what=what, use=use):
            return f"{file} still {use} {what}, which has been gone since {culprit}"
    state = "has not been whole, valid code" if fault.check in _UNREADABLE else "has had a fault"
    return f"{file} {state} since {culprit}, on line {fault.line}: {fault.sentence().removesuffix('.')}"
