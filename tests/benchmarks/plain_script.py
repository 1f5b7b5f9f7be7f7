"""The baseline: what someone would write in place of refine-replay. It shares no code with the product.

Usage: python plain_script.py EXPORT.jsonl
Prints the refines that `names-size` holds destroyed. It trusts the export to be valid and in time order.
"""

import json
import re
import sys

SENTINEL = "@@REFINE_UNCHANGED@@"
NAME = r"[A-Za-z_$][A-Za-z0-9_$]*"
PATTERNS = {
    "js": re.compile(
        rf"function\s+({NAME})\s*\(|(?:const|let|var)\s+({NAME})\s*=\s*(?:async\s+)?(?:function|\(|{NAME}\s*=>)"
    ),
    "html": re.compile(r"""\sid\s*=\s*["']([^"']+)["']"""),
}


def refines(path):
    """Each published refine that has an anchor, with the anchor's fields and its own."""
    versions, newest = {}, {}
    with open(path, encoding="utf-8") as file:
        for event in map(json.loads, file):
            app, anchor = event["app"], newest.get(event["app"], {})
            if "fields" in event:
                code = {
                    name: anchor[name] if text == SENTINEL else text for name, text in event["fields"].items()
                }
                if event["kind"] == "refine" and anchor:
                    yield event, anchor, code
                newest[app] = versions[app, event["id"]] = code
            elif event["kind"] == "restore":
                newest[app] = versions[app, event["id"]] = versions[app, event["restores"]]


def names_in(field, text):
    return {match[match.lastindex] for match in PATTERNS[field].finditer(text)}


def is_destroyed(field, before, after):
    if len(before) < 3000:
        return False
    names, remaining = names_in(field, before), names_in(field, after)
    return len(names) >= 3 and len(names & remaining) / len(names) < 0.3 and len(after) / len(before) < 0.4


if __name__ == "__main__":
    for event, parent, output in refines(sys.argv[1]):
        if any(is_destroyed(field, parent.get(field, ""), output.get(field, "")) for field in PATTERNS):
            print(f"{event['app']}/{event['id']}")
