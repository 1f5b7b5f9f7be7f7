"""An app whose blockers are written in its source, and a fixer that follows a script."""

from refine_replay.model.verdicts import Finding
from refine_replay.verify.repair.loop import Fix, auto_fix


def app(*blockers, text=""):
    """Each blocker is `check:message`."""
    return {"js": "\n".join([f"// {text}", *(f"//! {blocker}" for blocker in blockers)])}


def check(fields):
    marked = [(n, line[4:]) for n, line in enumerate(fields["js"].split("\n"), 1) if line.startswith("//! ")]
    return [Finding(said.split(":")[0], "blocker", "js", n, said.split(":")[1]) for n, said in marked]


class Scripted:
    def __init__(self, *answers):
        self.answers = [answer if isinstance(answer, Fix) else Fix(answer) for answer in answers]
        self.requests = []

    def __call__(self, request):
        self.requests.append(request)
        return self.answers[len(self.requests) - 1]


def run(original, *answers, **options):
    return auto_fix(original, check, Scripted(*answers), **options)
