"""Whether a request reads as asking for a removal or a rewrite. It is a guess, and never part of a verdict."""

import re

_ASKING = re.compile(
    r"""\b(?:
        remov(?:e[sd]?|ing|al) | delet(?:e[sd]?|ing) | eliminat(?:e[sd]?|ing) | disabl(?:e[sd]?|ing) | bypass\w*
        | strip(?:s|ped)? | drop(?:s|ped)?(?![ -]?(?:down|zone|shadow)) (?<!and[ -]drop) | get(?:ting)?\ rid\ of
        | take\ (?:out|away) | clean(?:s|ed|ing)?[ -]?up | simplif\w+ | streamlin\w+ | consolidat\w+ | unif(?:y|ie[sd])
        | refactor\w* | restructur\w+ | reorgani[sz]\w+ | migrat(?:e[sd]?|ing) | convert(?:s|ed)? | reverts?
        | rewr[io]te\w* | re-?(?:build|built|design\w*|vamp\w*|work\w*|do) | replac(?:e[sd]?|ing) | overhaul\w*
        | (?:switch|swap)(?:e?[sd]|ped)?\ (?:to|from|out) | split | separate[sd]? | extract(?:s|ed)? | move[sd]?
        | redirects?\ (?:\w+\ ){0,3}to | start(?:ing)?\ (?:over|again|afresh|fresh) | from\ scratch
        | supprim\w+ | enl[eè]ve\w* | rempla[cç]\w+ | elimina\w* | borra\w* | quita[r]? | reemplaza\w*
        | remova | remover | entfern\w+ | l[oö]sch\w+ | ersetz\w+ | rimuov\w+ | verwijder\w* | удали\w*
    )\b | 删除 | 移除 | 重构 | 削除""",
    re.IGNORECASE | re.VERBOSE,
)
# A plea ("do not remove anything") or a complaint ("you removed my form", "it was deleted").
_NOT_ASKING = re.compile(
    r"(?:\b(?:not|no|never|without|stop|avoid|nothing|dont|you|was|were|been|got|accidentally)|n['’]t)\b[^.,;:!?\n]{0,25}$",
    re.IGNORECASE,
)
_TRIFLE = re.compile(
    r" +(?:(?:the|a|an|all|some|extra|trailing|unused|stray|duplicate|debug) +)*"
    r"(?:white ?space|spaces?|blank lines?|typos?|comments?(?! \w)|imports?|(?:console[. ])?logs?|semicolons?)\b",
    re.IGNORECASE,
)
# "Add donation removal" and "Fix the delete button" name a feature.
_NAMES_A_FEATURE = re.compile(
    r" +(?:button|icon|link|option|action|function\w*|feature|dialog|modal|confirm\w*)\b"
)
_LONGEST_READ = 1000


def asking_words(request: str | None) -> str | None:
    """The first words that ask for it, as the request spells them."""
    text = (request or "")[:_LONGEST_READ]
    for found in _ASKING.finditer(text):
        is_plea = _NOT_ASKING.search(text, max(found.start() - 45, 0), found.start())
        if not (is_plea or _TRIFLE.match(text, found.end()) or _NAMES_A_FEATURE.match(text, found.end())):
            return found[0]
    return None
