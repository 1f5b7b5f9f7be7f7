"""A team's own pipeline, written apart from the engine's loop and with its own words, and its classic faults."""

import json
import sys
from functools import partial

from refine_replay import judge_edit
from refine_replay.refine.merge import merge


def sound(case, fault=None):
    rule = {"legacy": None, "guarded": "names-size", "strict": "substance"}[case["policy"]]
    anchor = base = case["parent"]
    calls, feedback = [], []
    for number in range(3):
        calls.append({"base": base, "feedback": feedback})
        if number == len(case["attempts"]):
            return {"outcome": "unknown", "calls": calls}
        attempt, merged = case["attempts"][number], None
        complaints, is_fit = [f"Validator: {error}" for error in attempt["errors"]], False
        if isinstance(attempt["output"], dict) and not attempt["truncated"]:
            merged = merge(base, attempt["output"], case["scope"])
            verdict = judge_edit(anchor, merged.fields, rule=rule).verdict if rule else "ok"
            complaints += [f"No {name} came back." for name in merged.missing]
            if verdict in ("destroyed", "broken"):
                complaints.append(f"You {verdict} the app. Again: {case['request']}")
            is_fit = not merged.missing and verdict != "destroyed"
        else:
            complaints.append("That was garbled.")
        if not complaints:
            return {"outcome": "published", "fields": merged.fields, "calls": calls}
        if is_fit and (number == 0 or fault == "chained"):
            base = merged.fields
        if fault == "moving":
            anchor = base
        keeps_all = case["policy"] == "strict" and fault != "latest"
        feedback = list(dict.fromkeys(feedback + complaints)) if keeps_all else complaints
    if fault == "publishes":
        return {"outcome": "published", "fields": merged.fields, "calls": calls}
    return {"outcome": "failed", "calls": calls}


chained_bases = partial(sound, fault="chained")
moving_anchor = partial(sound, fault="moving")
latest_feedback = partial(sound, fault="latest")
publishes_the_last = partial(sound, fault="publishes")


async def sound_async(case):
    return sound(case)


def publishes_the_parent(case):
    return sound(case) | {"fields": case["parent"]}


def production_guard(parent, output):
    return judge_edit(parent, output, rule="names-size")


def better_guard(parent, output):
    return {"verdict": judge_edit(parent, output).verdict}


def blocks_all(parent, output):
    return "destroyed"


def passes_all(parent, output):
    print("thinking aloud")
    return "ok"


def cannot_tell(parent, output):
    return "unverified"


def answers_yes(parent, output):
    return True


def crashes(*_):
    raise KeyError("js")


if __name__ == "__main__":
    json.dump(globals()[sys.argv[1]](json.load(sys.stdin)), sys.stdout)
