"""The tone encoder: a frozen front end, and on it Whisper's upper layers with trained changes of low rank."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from talkbase.errors import ModelError, OptionError
from talkbase.signal import RATE, Samples
from talklab import lowrank
from talklab.checkpoint import Checkpoint
from talklab.pretrained import load_pretrained
from talklab.settings import Count, Settings
from talklab.whisper import WhisperEncoder, WhisperMel, full_name

FRAME = RATE // 50
"""Samples."""
STEP = 20 * FRAME
"""A clip is filled with silence to a multiple of this, so that clips can share a batch with no mask."""

_LEVEL = 0.07


class Design(Settings):
    whisper: str = "openai/whisper-base"
    lower: Annotated[int, Field(ge=0)] = 2
    """How many of Whisper's layers belong to the frozen front end."""
    front: str | None = None
    """A self-supervised model, such as facebook/wav2vec2-base-960h, to stand in for those layers."""
    front_layers: Count = 6
    depth: Count | None = None
    """The last of Whisper's layers that the classifier hears; by default all."""
    rank: Annotated[int, Field(ge=0)] = 16
    """At 0 nothing is trained in the first stage."""

    def located(self) -> "Design":
        """With names and paths that hold from any folder."""
        sources = {"whisper": full_name(self.whisper), "front": self.front}
        return self.model_copy(
            update={k: str(Path(v).resolve()) if Path(v).exists() else v for k, v in sources.items() if v}
        )


class SelfSupervised(nn.Module):
    """The lower layers of wav2vec 2.0 or one of its kin, and a trained bridge to Whisper's width."""

    def __init__(self, source: str, layers: int, width: int) -> None:
        super().__init__()
        self.model = load_pretrained("AutoModel", source)
        if getattr(self.model.config, "inputs_to_logits_ratio", None) != FRAME:
            raise ModelError(f"{source}: is not a model of waveforms with 50 frames a second, as wav2vec 2.0 is")
        self.model.encoder.layers = self.model.encoder.layers[:layers]
        self.model.requires_grad_(False)
        self.bridge = nn.Linear(self.model.config.hidden_size, width)

    def forward(self, waveforms: Tensor) -> list[Tensor]:
        padded = functional.pad(waveforms / _LEVEL, (FRAME // 4, FRAME // 4))
        return list(self.model.eval()(padded, output_hidden_states=True).hidden_states[1:])


class ToneEncoder(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, self.whisper = design.located(), WhisperEncoder.load(full_name(design.whisper))
        layers = len(self.whisper.layers)
        if max(design.lower + 1, design.depth or 0) > layers:
            raise OptionError(f"model: {design.whisper} has {layers} layers; lower must be less, and depth no more")
        self.mel = WhisperMel(self.whisper.bands)
        self.front = SelfSupervised(design.front, design.front_layers, self.whisper.width) if design.front else None
        if design.rank:
            lowrank.adapt(self.whisper.layers[design.lower :], design.rank)

    @classmethod
    def restore(cls, checkpoint: Checkpoint) -> "ToneEncoder":
        encoder = cls(Design(**checkpoint.config["model"]))
        for name, parameter in lowrank.trained(encoder).items():
            if name in checkpoint.arrays:
                if checkpoint.arrays[name].shape != parameter.shape:
                    raise ModelError(f"{encoder.design.whisper}: is not of the size that the tone model learnt on")
                parameter.data = torch.from_numpy(checkpoint.arrays[name])
        return encoder

    def checkpoint(self) -> Checkpoint:
        """Only what was trained."""
        arrays = {name: p.detach().float().cpu().numpy() for name, p in lowrank.trained(self).items()}
        return Checkpoint({"task": "tone", "model": self.design.model_dump()}, arrays)

    def frozen(self) -> "ToneEncoder":
        """For the classifier: without the layers that only the decoder hears."""
        self.whisper.layers = self.whisper.layers[: self.design.depth]
        lowrank.merge(self)
        return self.requires_grad_(False).eval()

    def layers(self, waveforms: Tensor) -> Iterator[Tensor]:
        """Each layer's (batch, frame, width) states, for (batch, sample) from `batched`."""
        if self.front is None:
            states = self.whisper.embed(self.whisper.conv1(self.mel(waveforms)))
        else:
            yield from (heard := self.front(waveforms))
            states = self.front.bridge(functional.layer_norm(heard[-1], heard[-1].shape[2:]))
            states = states + self.whisper.positions[: states.shape[1]]
        for layer in islice(self.whisper.layers, self.design.lower if self.front else 0, None):
            yield (states := layer(states))

    def forward(self, waveforms: Tensor) -> Tensor:
        """The states for Whisper's decoder."""
        *_, states = self.layers(waveforms)
        return self.whisper.norm(states)

    def features(self, waveforms: Tensor) -> Tensor:
        """(batch, frame, feature): all layers side by side, each normalized."""
        return torch.cat([functional.layer_norm(states, states.shape[2:]) for states in self.layers(waveforms)], 2)


def steps(samples: int) -> int:
    return max(-(-samples // STEP), 1)


def batched(clips: Sequence[Samples]) -> Tensor:
    """(clip, sample), each at one level: how loud a recording is tells of its microphone, and not of its mood."""
    batch = np.zeros((len(clips), STEP * steps(max(map(len, clips)))), np.float32)
    for row, clip in zip(batch, clips, strict=True):
        row[: len(clip)] = (clip - clip.mean()) * (_LEVEL / (clip.std() + 1e-9))
    return torch.from_numpy(batch)
