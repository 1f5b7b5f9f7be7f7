"""Find the AI edits that lost code, and guard a pipeline against them.

`__all__` is the public library. Each name is imported on first use, so importing the package costs nothing.
"""

TYPE_CHECKING = False  # Type checkers read this as `typing.TYPE_CHECKING`, which takes time to import.
if TYPE_CHECKING:
    from refine_replay.errors import InputError
    from refine_replay.guard import Recorder, RefineResult, judge_edit, run_refine, run_refine_async
    from refine_replay.incidents.saves import apply_save
    from refine_replay.model.fields import SENTINEL
    from refine_replay.model.records import Attempt
    from refine_replay.model.verdicts import FieldCheck, Finding, Judgement
    from refine_replay.refine.steps import ModelCall

__all__ = [
    "SENTINEL",
    "Attempt",
    "FieldCheck",
    "Finding",
    "InputError",
    "Judgement",
    "ModelCall",
    "Recorder",
    "RefineResult",
    "apply_save",
    "judge_edit",
    "run_refine",
    "run_refine_async",
]

_HOMES = {
    "SENTINEL": "model.fields",
    "Attempt": "model.records",
    "FieldCheck": "model.verdicts",
    "Finding": "model.verdicts",
    "InputError": "errors",
    "Judgement": "model.verdicts",
    "ModelCall": "refine.steps",
    "Recorder": "guard",
    "RefineResult": "guard",
    "apply_save": "incidents.saves",
    "judge_edit": "guard",
    "run_refine": "guard",
    "run_refine_async": "guard",
}

if not TYPE_CHECKING:  # Hidden from type checkers, which would otherwise accept any misspelt name.

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
