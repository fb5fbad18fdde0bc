"""The CAM++ speaker encoder (Wang and others, 2023), from its ONNX export."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import kaldi_native_fbank as knf
import numpy as np

from talkbase.errors import ModelError
from talkbase.signal import RATE, Samples
from talklab import hub
from talklab.compute import Compute
from talklab.runtime import session
from talklab.speakers.encoder import SpeakerEncoder, Vectors, unit

REPOSITORY = "csukuangfj/speaker-embedding-models"
FILE = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
_SHA256 = "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"
_SHORTEST = RATE // 4  # samples; a shorter clip is repeated


class CamPlusPlus(SpeakerEncoder):
    name = "campplus"
    dimension = 192

    def __init__(self, path: Path, compute: Compute) -> None:
        try:
            self._session = session(path, cuda=compute.device.type == "cuda")
            shape = self.describe([np.zeros(RATE, np.float32)]).shape
        except Exception as error:  # the runtime's errors have no base class of their own
            raise ModelError(f"{path}: not an ONNX export of CAM++: {error}") from error
        if shape != (1, self.dimension):
            raise ModelError(f"{path}: gives {shape[-1]} values, not the {self.dimension} of CAM++")

    @staticmethod
    def locate(source: str) -> Path:
        """The export for `campplus`, which is the hub's, or for a local file or folder."""
        if source != CamPlusPlus.name:
            return Path(source) if Path(source).is_file() else hub.fetch(source, FILE)
        path = hub.fetch(REPOSITORY, FILE)
        if hashlib.sha256(path.read_bytes()).hexdigest() != _SHA256:
            raise ModelError(f"{path}: is not the expected CAM++ file; its SHA-256 differs")
        return path

    def describe(self, clips: Sequence[Samples]) -> Vectors:
        features = [_filterbank(np.resize(clip, max(len(clip), _SHORTEST))) for clip in clips]
        longest = max(features, key=len).shape
        batch = np.stack([np.resize(frames, longest) for frames in features])
        return unit(self._session.run(None, {self._session.get_inputs()[0].name: batch})[0])


def _filterbank(clip: Samples) -> Samples:
    """(frame, band): Kaldi's 80 log-mel bands, less their means."""
    options = knf.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
    bank = knf.OnlineFbank(options)
    bank.accept_waveform(RATE, clip.tolist())
    frames = np.array([bank.get_frame(index) for index in range(bank.num_frames_ready)], np.float32)
    return frames - frames.mean(axis=0)
