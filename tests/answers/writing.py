"""One edit, written in each format. Each writer takes the file's text, the lines to replace, and their stand-in."""

import difflib
import json

PATH = "src/app.js"
APP = "".join(
    f"export function total{n}(rows) {{\n  const open{n} = rows.filter((row) => row.state === 'open-{n}');\n"
    f"  const sum{n} = open{n}.reduce((sum, row) => sum + row.price * {n + 2}, 0);\n"
    f"  return `Total {n}: ${{sum{n}.toFixed(2)}} for ${{open{n}.length}} rows`;\n}}\n"
    for n in range(24)
)
BASE = {PATH: APP, "index.html": '<script type="module" src="src/app.js"></script>\n'}
SOUND = "export function total3(rows) {\n", "export function total3(rows = []) {\n"
STUMP = "// ... the rest of the code stays the same ...\nexport const phone = '';\n"


def search_replace(old, new, path=PATH):
    return f"Here it is.\n\n{path}\n```js\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n"


def call(name, **arguments):
    blocks = [
        {"type": "text", "text": "Done."},
        {"type": "tool_use", "id": "t1", "name": name, "input": arguments},
    ]
    return {"role": "assistant", "content": blocks}


def openai(name, **arguments):
    calls = [{"id": "c1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}]
    return {"choices": [{"message": {"role": "assistant", "content": None, "tool_calls": calls}}]}


def patch(old, new, path=PATH):
    lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
    return "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch\n"])


def _diff(text, old, new):
    sides = text.splitlines(True), text.replace(old, new).splitlines(True)
    return f"```diff\n{''.join(difflib.unified_diff(*sides, f'a/{PATH}', f'b/{PATH}'))}```\n"


def _cline(old, new):
    return f"------- SEARCH\n{old}=======\n{new}+++++++ REPLACE\n"


EDITS = {
    "aider": lambda _, old, new: search_replace(old, new),
    "cline": lambda _, old, new: f"{PATH}\n{_cline(old, new)}",
    "replace_in_file": lambda _, old, new: (
        f"<replace_in_file>\n<path>{PATH}</path>\n<diff>\n{_cline(old, new)}</diff>\n</replace_in_file>"
    ),
    "replace_in_file call": lambda _, old, new: call("replace_in_file", path=PATH, diff=_cline(old, new)),
    "diff": _diff,
    "patch": lambda _, old, new: patch(old, new),
    "heredoc": lambda _, old, new: openai(
        "shell", command=["bash", "-lc", f"apply_patch <<'EOF'\n{patch(old, new)}EOF\n"]
    ),
    "Edit": lambda _, old, new: call(
        "Edit", file_path=f"/home/ann/shop/{PATH}", old_string=old, new_string=new
    ),
    "MultiEdit": lambda _, old, new: call(
        "MultiEdit", file_path=PATH, edits=[{"old_string": old, "new_string": new}]
    ),
    "str_replace": lambda _, old, new: json.dumps(openai("str_replace", path=PATH, old_str=old, new_str=new)),
}
_WHOLE = {
    "JSON": lambda text: json.dumps({PATH: text}),
    "fenced JSON": lambda text: f"Sure {{ok}}:\n```json\n{json.dumps({PATH: text}, indent=1)}\n```\nEnjoy.",
    "files": lambda text: f"Here: {json.dumps({'note': 'x', 'files': [{'path': PATH, 'content': text}]})}",
    "whole": lambda text: f"I changed it.\n\n{PATH}\n```js\n{text}```\n",
    "bolt": lambda text: (
        f'<boltArtifact id="a" title="A"><boltAction type="file" filePath="{PATH}">\n{text}</boltAction>'
        '<boltAction type="shell">npm run dev</boltAction></boltArtifact>'
    ),
    "dyad": lambda text: f'<dyad-write path="{PATH}" description="a > b">\n{text}</dyad-write>',
    "write_to_file": lambda text: (
        f"<write_to_file>\n<path>{PATH}</path>\n<content>\n{text}</content>\n</write_to_file>"
    ),
    "Write": lambda text: call("Write", file_path=PATH, content=text),
    "write_file": lambda text: openai("write_file", path=f"./{PATH}", content=text),
}
FORMATS = EDITS | {
    name: lambda text, old, new, write=write: write(text.replace(old, new)) for name, write in _WHOLE.items()
}
