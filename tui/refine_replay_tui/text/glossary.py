"""What each term of ours means. Help shows all of them, and a report those that it uses."""

from refine_replay.model.records import PolicyName

GLOSSARY: dict[str, dict[str, str]] = {
    "A history": {
        "edit, refine": "One change that a customer asked the AI for. In a git repository, one commit.",
        "save": "A change that the customer made by hand, in the code editor.",
        "restore": "Going back to an earlier version, which throws away all work since.",
        "field": "One part of an app: a file, or a column such as html, css or js.",
        "block": "A function, class, style rule or element in the code.",
        "anchor": "The version before an edit. Every attempt at the edit is compared with it.",
        "attempt": "One answer from the model. If it is rejected, the model is asked again: a retry.",
        "base": "The code that an attempt was given to change.",
        "fragment": "An attempt that holds only a small part of the app.",
        "snapshot": "The SQLite file that holds the histories, and all that was found in them.",
        "synthetic": "Generated for the demo. No real customer or model is in it.",
    },
    "What an edit did (its verdict)": {
        "destroyed": "It threw away much of the code, or code that is still needed.",
        "broken": "It lost nothing, but brought in a blocker.",
        "blocker": "A fault that stops the app from starting, rendering or saving.",
        "ok": "It was judged, and no damage was found.",
        "skipped": "The rule does not cover this edit. That is not a pass.",
        "unverified": "A check could not run. That is not a pass.",
        "dropped": "A save left out fields that the app had.",
        "glue": "Code that the platform adds for display. A faulty save keeps one more copy.",
        "eroded": "Several edits each lost a little, and the losses added up.",
        "hollowed": "A block kept its name and lost its body.",
    },
    "What that means today (its standing)": {
        "breaks": "Code that the app loads still fails because of the edit.",
        "missing": "What was lost is still gone, from a part that the app uses.",
        "requested?": "The request seems to ask for the removal. This is a guess.",
        "superseded": "It was mended or replaced since, or the app no longer uses that code.",
        "incident": "Damaging or failed edits in one app, close together in time.",
        "stuck": "The customer's last three edits, or more, all failed.",
        "last good": "The newest version from before all damage that still matters.",
        "graft": "Putting what one edit lost back into today's version. It keeps later work.",
    },
    "Checks for lost code": {
        "rule": "How an edit is judged: by substance or by names-size.",
        "substance": "The thorough rule. It looks for the old code anywhere in the new version, and for blockers.",
        "names-size": "The simple rule. A field is destroyed if it keeps under 30% of its function names "
        "(in HTML, its ids) and under 40% of its size.",
        "validator": "The builder's own check. It sees only the new code, so it cannot notice a loss.",
        "guard": "A check that compares an attempt with the version before, and blocks damage.",
        "policy": "How a builder checks attempts and retries them: legacy, guarded or strict.",
        "legacy": "The policy with no guard.",
        "guarded": "The policy whose guard is the names-size rule.",
        "strict": "The policy whose guard is the substance rule. It also tells a retry of every earlier error.",
    },
    "Replays and tests": {
        "replay": "Running an edit's recorded attempts through a policy again. No model is called.",
        "assumed": "The policy would have sent the model another prompt, so the recorded answer only stands in.",
        "unknown": "The policy would ask for a retry that was never recorded, so nobody can tell the outcome.",
        "disputed": "names-size blocks an attempt that substance passes, so it may be a false alarm.",
        "fleet": "All the apps in the snapshot.",
        "canary": "A command that raises the alarm when a new model does worse than the old one.",
        "trial": "Running your own guard on every published edit, beside our rule.",
        "fixture": "An edit saved as a regression test, with the verdict that it must keep getting.",
        "control": "A healthy edit in a fixture, which a guard must let through.",
    },
}
MEANINGS = {term: meaning for terms in GLOSSARY.values() for term, meaning in terms.items()}

# Short enough to stand under a policy's name.
POLICY_CHECKS: dict[PolicyName, str] = {
    "legacy": "no check for lost code",
    "guarded": "checks names and size",
    "strict": "checks the code itself",
}
