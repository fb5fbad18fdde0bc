"""The benchmark's rows on live calls."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from talkbase.audio import Recording
from talkbase.formats import read_diarizations, read_uem
from talkbase.scoring.der import score_diarization
from talkbase.signal import RATE, Samples
from talkbase.turns import Diarization, Turn
from talklab.compute import sharing_cores
from talkover.analyst import Analyst
from talkover.bench.measures import COLLAR, Row
from talkover.live.call import Event, LiveCall
from talkover.options import Options
from talkover.pipeline import Pipeline

_PIECE = RATE // 10
_CROWD_SECONDS = 60


def _sound(file: Path) -> Samples:
    return np.concatenate(list(Recording.from_file(file).blocks()), axis=1)


def _follow(analyst: Analyst, sound: Samples, paced: bool = False) -> list[Event]:
    """Each event with the audio `fed` by then, and with its `lag` behind the clock."""
    call, events, began = LiveCall(analyst, RATE, len(sound)), [], time.monotonic()
    for end in range(_PIECE, sound.shape[1] + _PIECE, _PIECE):
        time.sleep(max(began + end / RATE - time.monotonic(), 0) if paced else 0)
        for event in call.events(sound[:, end - _PIECE : end], last=end >= sound.shape[1]):
            events.append(event | {"fed": end / RATE, "lag": time.monotonic() - began - end / RATE})
    return events


def live(corpora: Path) -> Iterator[Row]:
    analyst = Analyst(Pipeline.of(Options(words=False), jobs=8))
    for name, references in (("calls/mono", corpora / "calls"), ("meetings", corpora / "meetings")):
        truth = read_diarizations(references / "ref.rttm")
        sounds = [_sound(next((corpora / name).glob(f"{id}.*"))) for id in truth]
        with ThreadPoolExecutor(analyst.pipeline.models.compute.jobs) as pool, sharing_cores():
            events = dict(zip(truth, pool.map(partial(_follow, analyst), sounds), strict=True))
        turns = {id: [event for event in own if event["type"] == "turn"] for id, own in events.items()}
        found = {
            id: Diarization(id, tuple(Turn(e["start"], e["end"], e["speaker"]) for e in turns[id])) for id in truth
        }
        report = score_diarization(truth, found, read_uem(references / "all.uem"), COLLAR)
        wait = max(event["fed"] - event["start"] for own in turns.values() for event in own)
        yield Row(f"live DER, {name}", "%", report.rates["der"], note=f"labels final within {wait:.2f} s of audio")
        alerted = sum(any(event["type"] == "alert" for event in own) for own in events.values())
        yield Row(f"recordings with an alert, {name}", "", alerted, note=f"of {len(events)}")


def alerts(corpora: Path) -> Iterator[Row]:
    """Each RAVDESS actor is calm for four sentences, and then very angry for four."""
    analyst, waits = Analyst(Pipeline.of(Options(words=False))), []
    for actor in sorted(folder for folder in (corpora / "ravdess").iterdir() if folder.is_dir()):
        parts = (
            [_sound(f)[:, RATE * 3 // 4 : -RATE // 2] for f in sorted(actor.glob(f"03-01-{kind}-*"))]
            for kind in ("02-01", "05-02")
        )
        calm, angry = (sound * (0.05 / sound.std()) for sound in map(np.hstack, parts))
        fed = (event["fed"] for event in _follow(analyst, np.hstack([calm, angry])) if event["type"] == "alert")
        waits.append(next(fed, np.nan) - calm.shape[1] / RATE)
    timely = [wait for wait in waits if wait > 0]
    note = f"of {len(waits)}; {sum(wait <= 0 for wait in waits)} came too early"
    yield Row("outbursts with an alert within 8 s of audio (simulated)", "", sum(w <= 8 for w in timely), note=note)
    yield Row("the median wait for an alert", "s", float(np.median(timely)), note=f"at most {max(timely):.1f}")


def crowd(corpora: Path) -> Iterator[Row]:
    """Calls side by side at real speed, each begun a little after the last."""
    sounds = [
        np.tile(_sound(f), 3)[:, : _CROWD_SECONDS * RATE] for f in sorted((corpora / "calls/mono").glob("*.flac"))
    ]
    for words, counts in ((False, (8, 12)), (True, (2, 3))):
        for count in counts:
            analyst = Analyst(Pipeline.of(Options(words=words), jobs=count))
            _follow(analyst, sounds[0][:, : 10 * RATE])
            with ThreadPoolExecutor(count) as pool, sharing_cores():
                jobs = []
                for sound in sounds[:count]:
                    jobs.append(pool.submit(_follow, analyst, sound, paced=True))
                    time.sleep(1 / count)
                events = [event for job in jobs for event in job.result()]
            lags = [
                [e["lag"] for e in events if e["type"] == "turn" and (e["fed"] > 30) == late] for late in (False, True)
            ]
            note = f"{np.median(lags[0]):.2f} in the first half; at most {max(map(max, lags)):.2f}"
            late = [e["fed"] + e["lag"] - e["end"] for e in events if e["type"] == "words"]
            note += f"; words {np.median(late):.1f} s after their end, at most {max(late):.1f}" if late else ""
            name = f"lag of {count} live calls {'with' if words else 'without'} words, median"
            yield Row(name, "s", float(np.median(lags[1])), note=note)


def memory(corpora: Path, hours: float) -> Iterator[Row]:
    """The calls one after another, as one stream. It reads Linux's count of the pages in memory."""
    call, fed, marks = LiveCall(Analyst(Pipeline.of(Options(words=False))), RATE), 0.0, [1 / 12, 1 / 2, 1]
    for file in cycle(sorted((corpora / "calls/mono").glob("*.flac"))):
        call.feed(sound := _sound(file))
        if (fed := fed + sound.shape[1] / RATE / 3600) >= marks[0] * hours:
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
            yield Row(f"memory of one live stream after {60 * fed:.0f} minutes", "GB", resident / 1e9)
            if not (marks := marks[1:]):
                return
