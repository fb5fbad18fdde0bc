"""A model of Asteroid's (Pariente and others, 2020) as a separator."""

import pickle
from pathlib import Path

import numpy as np
import soxr
import torch
from torch import Tensor, nn
from torch.torch_version import TorchVersion

from talkbase.errors import ModelError
from talkbase.signal import RATE
from talklab import hub
from talklab.extras import needing


class Asteroid(nn.Module):
    """`source` is a file that `serialize` made, or a folder or hub repository with one as `pytorch_model.bin`."""

    def __init__(self, source: str) -> None:
        super().__init__()
        with needing("asteroid"):
            from asteroid.models import BaseModel
        path = Path(source) if Path(source).is_file() else hub.fetch(source, "pytorch_model.bin")
        try:
            with torch.serialization.safe_globals([TorchVersion]):  # a text, which `serialize` stores
                self.model = BaseModel.from_pretrained(torch.load(path, "cpu", weights_only=True)).eval()
        except pickle.UnpicklingError as error:
            raise ModelError(f"{source}: is not a torch file that holds only data, so it is not loaded") from error
        except (AttributeError, EOFError, RuntimeError, TypeError, ValueError) as error:
            raise ModelError(f"{source}: is not a model of Asteroid's: {error}") from error
        with torch.no_grad():
            shape = self.model.forward_wav(torch.zeros(1, 1, RATE // 2)).shape if self.model.in_channels == 1 else ()
        if shape[1:2] != (2,):
            raise ModelError(f"{source}: does not take one channel apart into two voices")

    def forward(self, waveforms: Tensor, activity: Tensor) -> Tensor:
        """It cannot use the activity. Its outputs come at any scale, so they are fitted to the mixture.

        What they leave of it, such as noise and all above an 8 kHz model's band, goes to both alike.
        """
        rate = self.model.sample_rate
        outputs = _resampled(self.model.forward_wav(_resampled(waveforms, RATE, rate)[:, None]).float(), rate, RATE)
        outputs = nn.functional.pad(outputs, (0, waveforms.shape[1] - outputs.shape[2]))
        outputs = outputs * (torch.linalg.pinv(outputs @ outputs.mT) @ outputs @ waveforms[..., None])
        return outputs + (waveforms - outputs.sum(1))[:, None] / 2


def _resampled(waveforms: Tensor, rate: float, new_rate: float) -> Tensor:
    if rate == new_rate:
        return waveforms
    rows = [soxr.resample(row, rate, new_rate) for row in waveforms.flatten(0, -2).cpu().numpy()]
    return torch.from_numpy(np.stack(rows)).unflatten(0, waveforms.shape[:-1]).to(waveforms.device)
