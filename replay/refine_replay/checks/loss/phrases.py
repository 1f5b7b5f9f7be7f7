"""How a remark says that code was left out, in about thirty languages."""

import re
from functools import cache

from refine_replay.checks.thresholds import BRIEF_REMARK

# These say so beyond doubt. An ellipsis means the same in every language.
_LEFT_OUT = (
    r"^\W*?(?:\.\.\.|…)|for brevity|\bkeep (?:\w+ ){0,2}?(?:existing|rest)",
    r"^\W*(?:the )?(?:rest|remainder) of\b|\b(?:reste|resto) d\w+ (?:cod|cód)|^\W*(?:etc|and so on)\W*$",
)
# Ordinary comments say the rest too. A placeholder says that something is as it was...
_AS_IT_WAS = (
    # English
    r"unchanged|\bomitted|\btruncated|as before|same as (?:above|previous|original)|no changes?\b",
    r"(?:remains?|stays?|keeps?|kept) (?:exactly )?(?:the same|as.is|intact)",
    r"\b(?:is|are) (?:exactly )?the same\W*$|(?<!would )\b(?:go(?:es)?|continues?) here|(?:\.\.\.|…)\W*$",
    # French, Spanish, Portuguese, Italian
    r"\binchang|comme avant|sans changement|ne change(?:nt)? pas|\bidentiques?\b",
    r"sin cambios|no cambian?\b|sem (?:altera|mudan)|não muda|inalterad|\bomitid|como antes",
    r"(?:permanece|sigue|continua|queda)\w* (?:igua|o mesmo)|invariat|come prima",
    # German, Dutch, Polish, Turkish, Indonesian, Vietnamese
    r"unverändert|wie (?:zuvor|bisher|vorher|gehabt)|bleibt gleich",
    r"ongewijzigd|bez zmian|değişmedi|aynı kal|tetap sama|tidak berubah|giữ nguyên|không đổi",
    # Swedish, Danish, Norwegian, Finnish, Czech, Hungarian, Romanian, Greek, Hebrew, Persian, Thai
    r"oförändra|uændre|uendre|ennallaan|beze změn|változatlan|neschimbat|αμετάβλητ|ללא שינוי|بدون تغییر|เหมือนเดิม",
    # Russian, Ukrainian, Chinese, Japanese, Korean, Arabic, Hindi
    r"без изменени|без змін|不变|不變|省略|保持原|同上|変更なし|そのまま|생략|변경 없|동일|دون تغيير|अपरिवर्तित",
)
# ...and that this something is the rest of the code.
_THE_REST = (
    r"\brest\b|\bremainder of\b|everything else|\bkeep (?:\w+ ){0,2}?other",
    r"\b(?:existing|previous|original|remaining|other) (?:\w+ ){0,3}?(?:code|content|logic|implementation|functions"
    r"|methods|imports|styles|routes|handlers|components|fields|cases|tests|markup|here)\b",
    r"\b(?:le reste|[eio]l? resto)\b|\breste d[ue]|\bresto d[eoa]|\brestante|\bexist[ae]nte?s?\b|\besistent",
    r"restliche|übrige|bestehende|bestaande|\breszta|geri kalan|mevcut kod|còn lại|\bresten a[fv]|\bzbytek|\brestul",
    r"υπόλοιπ|שאר ה|بقیه|ส่วนที่เหลือ|остальн|существующ|\bрешта",
    r"其余|其餘|原有|原来的|其他部分|现有代码|其他代码|既存の|残りの|기존|나머지|باقي|بقية|बाकी",
)


@cache
def any_phrase() -> re.Pattern[str]:
    """For lower-case text."""
    return re.compile("|".join((*_LEFT_OUT, *_AS_IT_WAS, *_THE_REST)))


def is_unmistakable(remark: str) -> bool:
    """Whether a lower-case remark is a placeholder even where it could be a caption of the code beside it."""
    left_out, as_it_was, the_rest = (
        re.search("|".join(some), remark) for some in (_LEFT_OUT, _AS_IT_WAS, _THE_REST)
    )
    is_brief = len(re.sub(r"\W", "", remark).encode()) <= BRIEF_REMARK
    return bool(left_out or (as_it_was and (the_rest or is_brief)))
