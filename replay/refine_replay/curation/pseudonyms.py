"""Stand-ins for words: the same length and letter case, one for each word, and drawn at random.

A stand-in is not computed from its word and the table is never stored, so guessing words reveals nothing.
"""

import random
from collections.abc import Container

_CONSONANTS = "bcdfghjkmnpqrstvwxz"  # With no vowel, a stand-in is never a word, and never holds a keyword.
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_DIGITS = "0123456789"
_HEX_LETTERS = "abcdef"
# What is not ASCII stays so, since `names-size` sees only ASCII identifiers.
_CASED = "бвгджзклмнпрстфхцчшщ"
_UNCASED = "".join(map(chr, range(0x6000, 0x6400)))
_DRAWS = 300


def folded(word: str) -> str:
    """In lower case, and of the same length."""
    return word.lower() if word.isascii() else "".join(letter.lower()[0] for letter in word)


class Pseudonyms:
    """`reserved` words are never drawn, and `private` ones only when a short word has no other stand-in."""

    def __init__(self, reserved: Container[str], private: Container[str], rng: random.Random) -> None:
        self._reserved, self._private, self._rng = reserved, private, rng
        self._table: dict[str, str] = {}
        self._drawn: set[str] = set()

    def of(self, word: str, *, hexadecimal: bool = False) -> str:
        key = folded(word)
        if key not in self._table:
            self._table[key] = self._draw(key, hexadecimal)
            self._drawn.add(self._table[key])
        pairs = zip(word, self._table[key], strict=True)
        return "".join(new.upper() if old.isupper() else new for old, new in pairs)

    def _draw(self, word: str, hexadecimal: bool) -> str:
        spare = None
        for letters in (_HEX_LETTERS,) * 2 if hexadecimal else (_CONSONANTS, _LETTERS):
            alphabets = [_alphabet(character, letters) for character in word]
            if word[0] in _DIGITS and len(word) > 1:  # 07 is no number in JSON or Python.
                alphabets[0] = "0" if word[0] == "0" else _DIGITS[1:]
            for _ in range(_DRAWS):
                drawn = "".join(map(self._rng.choice, alphabets))
                if drawn == word or drawn in self._reserved:
                    continue
                if drawn not in self._drawn and drawn not in self._private:
                    return drawn
                if spare is None or drawn not in self._drawn:
                    spare = drawn
        return spare or drawn


def _alphabet(character: str, letters: str) -> str:
    if character.isascii():
        return _DIGITS if character in _DIGITS else letters
    return _UNCASED if character == character.upper() else _CASED
