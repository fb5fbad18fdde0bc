"""A speaker encoder with the spaces in which its descriptions are compared."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from talkbase.errors import ModelError
from talklab.checkpoint import Checkpoint
from talklab.compute import Compute
from talklab.speakers.encoder import SpeakerEncoder, Vectors, unit
from talklab.speakers.ge2e import SHIPPED, Ge2e
from talklab.speakers.space import VoiceSpace

DEFAULT_ENCODER = Ge2e.name


def own_folder(source: str) -> Path | None:
    """`source`, if it is a folder with a fine-tuned copy of the embedded encoder and all that was fitted for it."""
    return Path(source) if source != Ge2e.name and (Path(source) / SHIPPED.name).is_file() else None


def load_encoder(source: str, compute: Compute) -> SpeakerEncoder:
    """`source` is `ge2e`, the folder of a fine-tuned copy, `campplus`, or CAM++'s ONNX file or its folder."""
    if source == Ge2e.name or own_folder(source):
        return Ge2e.load((own_folder(source) or SHIPPED.parent) / SHIPPED.name).to(compute.device).for_inference()
    from talklab.speakers.campplus import CamPlusPlus

    if source != CamPlusPlus.name and not Path(source).exists():
        raise ModelError(f"{source}: no such file or folder; the speaker models with a name are ge2e and campplus")
    return CamPlusPlus(CamPlusPlus.locate(source), compute)


def spaces_file(folder: Path, encoder: str) -> Path:
    return folder / f"voices-{encoder}.safetensors"


@dataclass(frozen=True)
class SpeakerModel:
    encoder: SpeakerEncoder
    within: VoiceSpace
    """For one recording, where a person's microphone and seat help to tell them from others."""
    across: VoiceSpace
    """For different recordings, where they mislead."""
    calibration: Vectors
    """The weights of `clues` in the log odds of a match, and then the bias."""
    speech: Vectors
    """The weights of a description's features in the log odds that it is of speech, and then the bias."""

    @classmethod
    def load(cls, source: str, compute: Compute) -> "SpeakerModel":
        encoder = load_encoder(source, compute)
        arrays = Checkpoint.read(spaces_file(own_folder(source) or SHIPPED.parent, encoder.name)).arrays
        within, across = (VoiceSpace(arrays[f"{n}.centre"], arrays[f"{n}.projection"]) for n in ("within", "across"))
        return cls(encoder, within, across, arrays["calibration"], arrays["speech"])

    def checkpoint(self) -> Checkpoint:
        spaces = {"within": self.within, "across": self.across}
        arrays = {f"{name}.{part}": array for name, space in spaces.items() for part, array in vars(space).items()}
        return Checkpoint(
            {"encoder": self.encoder.name}, arrays | {"calibration": self.calibration, "speech": self.speech}
        )

    def speech_odds(self, descriptions: Vectors) -> Vectors:
        """(clip,): the log odds that each clip is speech, and not noise or music."""
        return descriptions @ self.speech[:-1] + self.speech[-1]

    def clues(self, ours: Vectors, theirs: Vectors) -> Vectors:
        """What speaks for a match, given the (clip, feature) descriptions of a voice in each of two recordings."""
        across, within = (
            unit(space.embed(ours).mean(axis=0)) @ unit(space.embed(theirs).mean(axis=0))
            for space in (self.across, self.within)
        )
        scarcity = 1 / len(ours) + 1 / len(theirs)
        return np.array([across, within, scarcity, scarcity * across], np.float32)

    def match(self, ours: Vectors, theirs: Vectors) -> float:
        """The log likelihood ratio that they are one person."""
        return float(self.clues(ours, theirs) @ self.calibration[:-1] + self.calibration[-1])
