"""Check `syntax`: a text that does not parse."""

import re

from refine_replay.checks.breakage.text.damage import TextFault
from refine_replay.model.verdicts import Severity
from refine_replay.syntax.errors import flaw_of
from refine_replay.syntax.facts import Facts
from refine_replay.syntax.flaws import Flaw

_JSON_WITH_COMMENTS = (
    r"(?:^|/)(?:[tj]sconfig[^/]*|\.[^/]+|deno|devcontainer|turbo|biome|typedoc|tslint|wrangler|nx|rush|project"
    r"|api-extractor|cspell|renovate|language-configuration|(?:app|launch)?[sS]ettings[^/]*|launch|tasks"
    r"|babel\.config|pyrightconfig|[^/]*\.tsconfig)\.json$|(?:^|/)\.[\w-]+/|\.jsonc$"
)
_STRICT_JSON = (
    r"(?:^|/)(?:(?:package|composer|manifest|vercel)\.json$|(?:src|public|locales?|messages|i18n)/)"
)
_OPENED = {"'": "string", '"': "string", "`": "template", "/*": "comment", "<!--": "comment", "<": "tag"}
_FORMATS = {"python": "Python", "json": "JSON", "notebook": "JSON", "yaml": "YAML", "toml": "TOML"}


class SyntaxFault(TextFault, frozen=True):
    """`flaw` has no offset, so that it stays the same when code shifts."""

    check = "syntax"
    flaw: Flaw
    language: str

    def sentence(self) -> str:
        token, detail = self.flaw.token, self.flaw.detail
        match self.flaw.kind:
            case "unclosed":
                ending = "Add its `end`." if token.isalpha() else "Close it."
                return f"The {_OPENED.get(token, f'`{token}`')} that opens here is never closed. {ending}"
            case "stray":
                return f"`{token}` closes nothing. Remove it, or restore what it closed."
            case "mismatched":
                return f"`{token}` comes while `{detail}` is still open. Close each in its turn."
            case "unfinished":
                return "The last statement is not complete. Finish it, or remove it."
            case "misplaced-jsx":
                return "A .ts file cannot hold JSX. Rename it to .tsx."
            case "rejected":
                return f"This is not valid {_FORMATS[self.language]}: {detail.rstrip('.')}. Correct it."
        return "This file is too tangled or too deeply nested for its syntax to be checked."


def syntax_fault(field: str, facts: Facts) -> SyntaxFault | None:
    if not (facts.language and (flaw := flaw_of(facts))):
        return None
    severity: Severity = "unverified" if flaw.kind == "unreadable" else "blocker"
    if flaw.is_forgiven and facts.language.family != "data":
        severity = "warning"
    elif flaw.is_forgiven and re.search(_JSON_WITH_COMMENTS, field):
        return None
    elif flaw.is_forgiven and facts.text[flaw.offset] == "/" and not re.search(_STRICT_JSON, field):
        severity = "warning"  # Whatever reads this file may allow comments.
    line = facts.line_at(flaw.offset)
    return SyntaxFault(field, line, flaw._replace(offset=0), facts.language.name, severity=severity)
