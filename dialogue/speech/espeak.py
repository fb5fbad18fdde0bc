"""Phonemes from eSpeak NG, which Piper's voices were trained on. It is GPL, and only the `dialogue` extra has it."""

import ctypes
import re
from functools import cache
from threading import Lock

from dialogue.speech.libraries import library
from talkbase.errors import ModelError, OptionError

_SYNCHRONOUS, _UTF8, _IPA, _DONT_EXIT = 2, 1, 2, 0x8000  # from speak_lib.h
_SEPARATOR = "|"
_CLAUSE = re.compile(r"""(.+?)(?:([,.;:!?])[,.;:!?"'\u201d\u2019)]*(?:\s+|$)|$)""", re.DOTALL)
_LOCK = Lock()  # the library's state is global


def phonemes(sentence: str, voice: str) -> list[str]:
    """In IPA, with a blank between words, and the mark that ends each clause."""
    found: list[str] = []
    with _LOCK:
        if engine().espeak_SetVoiceByName(voice.encode()):
            raise OptionError(f"the language {voice!r} is unsupported: eSpeak NG does not know it")
        for clause, mark in _CLAUSE.findall(sentence):
            for word in _transcribed(clause).split():
                found += [*filter(None, word.split(_SEPARATOR)), " "]
            if mark and found:
                found.insert(-1, mark)
    return found[:-1]


def _transcribed(clause: str) -> str:
    position, parts = ctypes.c_char_p(text := clause.encode()), []
    while text and position.value:
        parts.append(engine().espeak_TextToPhonemes(ctypes.byref(position), _UTF8, _IPA | ord(_SEPARATOR) << 8) or b"")
    return re.sub(r"\([^)]*\)", "", b" ".join(parts).decode(errors="ignore"))  # brackets note a change of language


@cache
def engine() -> ctypes.CDLL:
    loader = library("espeakng_loader")
    espeak = ctypes.CDLL(loader.get_library_path())
    if espeak.espeak_Initialize(_SYNCHRONOUS, 0, loader.get_data_path().encode(), _DONT_EXIT) <= 0:
        raise ModelError(f"{loader.get_data_path()}: eSpeak NG cannot read its data")
    espeak.espeak_TextToPhonemes.restype = ctypes.c_char_p
    return espeak
