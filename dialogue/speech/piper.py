"""A pretrained Piper voice, run by ONNX Runtime."""

import re
import unicodedata
from pathlib import Path

import numpy as np
from pydantic import Field

from dialogue.speech import espeak, sound
from dialogue.speech.empathy import Answer, Style
from dialogue.speech.text import language_of, sentences
from talkbase.errors import ModelError, OptionError
from talkbase.formats.documents import Schema, checked, read_json
from talkbase.machine import cores
from talkbase.signal import Samples
from talklab import hub
from talklab.runtime import session

DEFAULT = "en_US-ljspeech-medium"

_REPOSITORY = "rhasspy/piper-voices"
_LEVEL = 0.07  # the root mean square of a neutral answer
_NOISE = 0.4  # Piper's own 0.667 is livelier, and slurs more words


class _Audio(Schema):
    sample_rate: int = Field(gt=0)


class _Espeak(Schema):
    voice: str


class _Inference(Schema):
    length_scale: float = 1.0
    noise_w: float = 0.8


class _Config(Schema):
    audio: _Audio
    espeak: _Espeak
    inference: _Inference
    phoneme_id_map: dict[str, list[int]]
    num_speakers: int = 1


class PiperVoice:
    """`source` is a voice's name on the hub, or an ONNX file beside its `.onnx.json`."""

    def __init__(self, source: str = DEFAULT, threads: int | None = None) -> None:
        model, config = _files(source)
        self._config = checked(config, read_json(config), _Config)
        self.rate, self.language = self._config.audio.sample_rate, language_of(self._config.espeak.voice)
        try:
            self._session = session(model, threads or cores())
        except Exception as error:  # ONNX Runtime's errors share no class
            raise ModelError(f"{model}: is not a Piper voice ({error})") from error

    def answer(self, answer: Answer) -> Samples:
        return self.say(answer.text, answer.style)

    def say(self, text: str, style: Style | None = None) -> Samples:
        style = style or Style()
        said = [self._sentence(sentence, style) for sentence in sentences(text, self.language)]
        gain = _LEVEL * 10 ** (style.level / 20) / max(float(np.concatenate(said).std()), 1e-4)
        return sound.unclipped(sound.joined(said, self.rate) * np.float32(gain))

    def _sentence(self, sentence: str, style: Style) -> Samples:
        table, timing = self._config.phoneme_id_map, self._config.inference
        symbols = unicodedata.normalize("NFD", "".join(espeak.phonemes(sentence, self._config.espeak.voice)))
        padded = "_".join(["^", *(symbol for symbol in symbols if symbol in table), "$"])
        ids = np.array([[id for symbol in padded for id in table[symbol]]], np.int64)
        inputs = {
            "input": ids,
            "input_lengths": np.array([ids.size], np.int64),
            "scales": np.array([_NOISE, timing.length_scale / (1 + style.pace), timing.noise_w], np.float32),
        }
        if self._config.num_speakers > 1:
            inputs["sid"] = np.zeros(1, np.int64)
        return sound.repitched(self._session.run(None, inputs)[0].ravel(), self.rate, style.pitch, style.span)


def _files(source: str) -> tuple[Path, Path]:
    if source.lower().endswith(".onnx"):
        if not Path(source).is_file():
            raise ModelError(f"{source}: no such file")
        return Path(source), Path(f"{source}.json")
    if not (parts := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", source)):
        raise OptionError(f"{source}: is no .safetensors or .onnx file, nor a Piper voice's name such as {DEFAULT}")
    file = "/".join([*parts.group(2, 1, 3, 4), f"{source}.onnx"])
    return hub.fetch(_REPOSITORY, file), hub.fetch(_REPOSITORY, f"{file}.json")
