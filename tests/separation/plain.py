"""Guided source separation as the papers state it, one utterance and one frequency at a time, in double precision.

It is the oracle of the fast one, and what `tools/bench_gss.py` times it against. Spectra are (F, D, T).
"""

import numpy as np
from scipy.signal import ShortTimeFFT, get_window

RATE, SIZE, SHIFT = 16_000, 1024, 256
_STFT = ShortTimeFFT(get_window("hann", SIZE), SHIFT, fs=1)


def wpe(y, taps=10, delay=2, iterations=3):
    """Yoshioka and Nakatani (2012), for one frequency's (D, T)."""
    frames = y.shape[1]
    past = np.concatenate([np.pad(y, ((0, 0), (delay + tap, 0)))[:, :frames] for tap in range(taps)])
    x = y
    for _ in range(iterations):
        power = np.mean(np.abs(x) ** 2, axis=0)
        weighted = past / np.maximum(power, 1e-10 * power.max())
        x = y - np.linalg.solve(weighted @ past.conj().T, weighted @ y.conj().T).conj().T @ past
    return x


def masks(y, activity, iterations=20):
    """Ito and others (2016), guided as by Boeddeker and others (2018): (K, T), for a (K, T) activity."""
    z = y / np.maximum(np.linalg.norm(y, axis=0), 1e-30)
    posterior, forms = activity / activity.sum(axis=0), np.ones(activity.shape)
    for _ in range(iterations):
        weights = posterior.mean(axis=1, keepdims=True)
        covariances = ((posterior / forms)[:, None] * z) @ z.conj().T
        values, vectors = np.linalg.eigh(covariances)
        values = np.maximum(values / values[:, -1:], 1e-10)
        forms = np.einsum("ke,ket->kt", 1 / values, np.abs(vectors.conj().transpose(0, 2, 1) @ z) ** 2)
        log_densities = -len(y) * np.log(forms) - np.log(values).sum(axis=1, keepdims=True)
        posterior = weights * activity * np.exp(log_densities - log_densities.max(axis=0))
        posterior /= posterior.sum(axis=0)
    return posterior


def beamform(y, mask):
    """Souden's MVDR for the reference channel with the best SNR, and blind analytic normalization: (F, T)."""
    target, noise = ((m[:, None] * y) @ y.conj().transpose(0, 2, 1) for m in (mask, 1 - mask))
    ratio = np.linalg.solve(noise, target)
    filters = ratio / np.trace(ratio, axis1=1, axis2=2).real[:, None, None]
    kept, left = (np.einsum("fdr,fde,fer->r", filters.conj(), c, filters).real for c in (target, noise))
    w = filters[:, :, np.argmax(kept / left)]
    through = np.einsum("fde,fe->fd", noise, w)
    gain = np.linalg.norm(through, axis=1) / np.sqrt(y.shape[1]) / np.einsum("fd,fd->f", w.conj(), through).real
    return np.einsum("fd,fdt->ft", gain[:, None] * w.conj(), y)


def enhance(samples, turns, turn, context=15.0):
    """The sound of one of the `turns` in (channel, sample) audio, from its start to its end."""
    first, last = max(round((turn.start - context) * RATE), 0), round((turn.end + context) * RATE)
    heard = samples[:, first:last].astype(np.float64)
    y, times = _STFT.stft(heard).transpose(1, 0, 2), (first + _STFT.t(heard.shape[1])) / RATE

    def during(other):
        return (other.start - SHIFT / RATE <= times) & (times <= other.end + SHIFT / RATE)

    speakers = list(dict.fromkeys(other.speaker for other in (turn, *turns) if during(other).any()))
    talking = [np.any([during(other) for other in turns if other.speaker == who], axis=0) for who in speakers]
    activity = np.array([*talking, np.ones(len(times))], float)
    y = np.stack([wpe(frequency) for frequency in y])
    mask = np.stack([masks(frequency, activity)[0] for frequency in y])
    out = np.zeros(mask.shape, complex)
    out[:, during(turn)] = beamform(y[..., during(turn)], mask[:, during(turn)])
    return _STFT.istft(out, k1=heard.shape[1])[round(turn.start * RATE) - first : round(turn.end * RATE) - first]
