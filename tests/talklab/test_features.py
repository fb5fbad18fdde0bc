import numpy as np
import pytest
import torch
from transformers import WhisperFeatureExtractor

from talkbase.signal import RATE
from talklab.features import MelPower


@pytest.mark.parametrize("bands", [40, 80, 128])
def test_mel_power_agrees_with_transformers(talk, bands):
    clip = talk[: 30 * RATE]
    expected = WhisperFeatureExtractor(feature_size=bands)(clip, sampling_rate=RATE).input_features[0].T
    found = MelPower(bands)(torch.from_numpy(clip))[:3000].clamp(min=1e-10).log10().numpy()
    found = (np.maximum(found, found.max() - 8) + 4) / 4
    np.testing.assert_allclose(found[2:-2], expected[2:-2], atol=2e-3)
