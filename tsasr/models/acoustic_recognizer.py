"""A checkpoint of `talkover train acoustic` as a recognizer."""

from collections.abc import Sequence

import numpy as np
import torch

from talkbase.signal import RATE, Samples, to_samples
from talkbase.transcript import Word
from talklab.activity import FRAME_RATE, Activity
from talklab.checkpoint import Checkpoint
from talklab.compute import Compute
from tsasr.models.acoustic import BLANK, Acoustic, Architecture
from tsasr.models.cues import ANCHOR, TAIL, Cues
from tsasr.models.recognizer import Heard, Recognizer, TargetRecognizer
from tsasr.models.spelling import Speller


class AcousticRecognizer(Recognizer, TargetRecognizer):
    """It writes small letters and no punctuation, with no language model."""

    window, hears_arrays = 15.0, True

    def __init__(self, checkpoint: Checkpoint, compute: Compute, nbest: int = 1) -> None:
        config, self._compute = checkpoint.config, compute
        self._network = Acoustic(Architecture(**config["model"]), 1 + len(config["letters"]))
        self._network.load_state_dict(checkpoint.state(self._network))
        self._network.to(compute.device).eval()
        self._speller = Speller(dict(enumerate(config["letters"], start=1)), BLANK, nbest)
        self._auxiliary, self.languages = config["auxiliary"], [config["language"]]

    def for_targets(self) -> TargetRecognizer:
        return self

    def padded(self, seconds: float) -> float:
        return to_samples(seconds + TAIL, FRAME_RATE) / FRAME_RATE

    def recognize(self, clips: Sequence[Samples], language: str | None) -> Heard:
        """With no anchor, it hears whoever talks."""
        seconds, count = [len(clip) / RATE for clip in clips], len(clips)
        longest = self.padded(max(seconds))
        own = torch.from_numpy(np.stack([np.pad(clip, (0, to_samples(longest) - len(clip))) for clip in clips]))
        activity = torch.full((count, to_samples(longest, FRAME_RATE)), Activity.UNKNOWN)
        cues = Cues(own, 0 * own, activity, torch.zeros(count, ANCHOR), torch.zeros(count) > 0, own[:, None][:, :0])
        return self.recognize_targets(cues, seconds, language)

    def recognize_targets(self, cues: Cues, seconds: Sequence[float], language: str | None) -> Heard:
        if not self._auxiliary:  # that output is untrained, so the turns alone must say who is meant
            cues = cues._replace(anchors=cues.anchors * ~cues.other[:, None], other=cues.other & False)

        def words(row: int) -> list[Word]:
            item = Cues(*(part[row : row + 1].to(self._compute.device) for part in cues))
            chances = self._network(item)[0, : to_samples(seconds[row], FRAME_RATE) + 1].softmax(1).cpu().numpy()
            return self._speller.words(chances, 1 / FRAME_RATE) if item.own.any() else []

        return Heard(self._compute.map(words, range(len(seconds))), language or self.languages[0])
