"""Words and their hashes. Snapshots store these, so a change here needs a new snapshot version."""

import re
import sys
from array import array
from functools import lru_cache
from zlib import crc32

# Parts a text into sections. An HTML parser never leaves it in the text.
BREAK = "\0"

# Not `+`: with one character first, the engine skips to it several times as fast.
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
_NOT_LETTER = re.compile(
    r"[\xa0-\xbf\u2000-\u2bff\u3000-\u303f\ud800-\uf8ff\ufe00-\uff0f\uff1a-\uff20\U0001f000-\U0001faff]"
)
# Thai, Lao, Japanese and Chinese put no spaces between words, so each character stands for one.
_UNSPACED = re.compile(r"([\u0e00-\u0eff\u3040-\u9fff])")
_FOLD = bytes(byte if byte > 127 or not byte or chr(byte).isalnum() else 32 for byte in range(256)).lower()
# "9.16. ", "Chapter 5: ", "Appendix B. ", "F.3. ", "IV. "; but not "64-bit" or "Python 3.12".
_NUMBERING = re.compile(r"\s*(?:(?:[^\W\d]+\s+)?(?:\d+|[A-Z]|[IVXL]+)[.:)]|(?:\d+|[A-Z])(?:\.\d+)+\.?)\s+(?=\w|\S\w)")
_FACTORS = (0x2545F491, 0x1B873593, 0x3C6EF35F)


@lru_cache(maxsize=4096)
def _fold_run(run: str) -> str:
    return " ".join(_UNSPACED.split(_NOT_LETTER.sub(" ", run).lower()))


def fold(text: str) -> bytes:
    """Lower case, with spaces for punctuation."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: _fold_run(run[0]), text)
    return text.encode().translate(_FOLD)


def plain_title(text: str) -> str:
    """A heading's words, without the number that changes whenever a chapter is added before it."""
    numbering = _NUMBERING.match(text)
    return b" ".join(fold(text[numbering.end() if numbering else 0 :][:200]).split()).decode()


def subject_words(title: str, file: str) -> list[str]:
    """The words with which a page says what it is about."""
    named = fold(file.rpartition(".")[0]).decode().split()
    return list(dict.fromkeys(title.split()[:10] + named[-6:]))


def heading_hash(title: str) -> int:
    return crc32(title.encode()) & 0xFFFFFF


def hash_triples(words: list[bytes]) -> "array[int]":
    """A 32-bit hash of each run of three words.

    One long integer holds a word's hash in every 64 bits, so three multiplications mix all the runs at once.
    """
    lanes = array("Q", map(crc32, words))
    number = int.from_bytes(_little_endian(lanes), "little")
    mixed = sum((number >> 64 * place) * factor for place, factor in enumerate(_FACTORS))
    halves = _little_endian(array("I", mixed.to_bytes(8 * len(words), "little")))
    return halves[: 2 * max(0, len(words) - 2) : 2]


def _little_endian(numbers: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers
