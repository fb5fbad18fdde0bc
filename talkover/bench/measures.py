"""The rows of the benchmark's table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from eend.catalog import FAST
from talkbase.audio import Recording
from talkbase.formats import read_diarizations, read_transcripts, read_uem
from talkbase.scoring.der import score_diarization
from talkbase.scoring.wer import score_transcripts
from talkover.bench.sets import TestSet, long_array, long_set, standard_sets
from talkover.bench.systems import peers_whisper, run_cold, run_peer, run_warm
from talkover.bench.targets import as_roles, speaker_wer
from talkover.options import Options
from talkover.pipeline import Pipeline
from talkover.target import OTHER, TARGET

COLLAR = 0.25
_DEFAULT_FORMATS = ("json", "txt", "html")


@dataclass(frozen=True)
class Row:
    measure: str
    unit: str
    talkover: float | None
    peer: float | None = None
    note: str = ""


@dataclass(frozen=True)
class Bench:
    """`peer` is a command that takes `OUT_DIR AUDIO... [--whisper DIR]`; without one it is empty."""

    corpora: Path
    scratch: Path
    peer: Sequence[str]

    def accuracy(self) -> Iterator[Row]:
        for index, test in enumerate(standard_sets(self.corpora, self.scratch / "sets")):
            ours, theirs = (self.scratch / f"{system}-{index}" for system in ("ours", "theirs"))
            words = (test.references / "ref.stm").exists() and find_spec("meeteval") is not None
            # The peer reads only a file's first channel, which on a stereo call is one of the parties.
            with_peer = self.peer and test.audio.name != "stereo"
            run_warm(test.files, ours, ["json"] if words else [])
            if with_peer:
                run_peer(self.peer, test.files, theirs, self._whisper() if words else None)
            der, note = _der(test, ours)
            yield Row(f"DER, {test.name}", "%", der, _der(test, theirs, "*.rttm")[0] if with_peer else None, note)
            run_warm(test.files, self.scratch / f"fast-{index}", [], diarization_model=FAST)
            der, note = _der(test, self.scratch / f"fast-{index}")
            yield Row(f"DER, {test.name}, {FAST}", "%", der, note=note)
            if words:
                cpwer, note = _cpwer(test, ours)
                yield Row(
                    f"cpWER, {test.name}", "%", cpwer, _cpwer(test, theirs, "*.stm")[0] if with_peer else None, note
                )

    def speed(self) -> Iterator[Row]:
        files = next(standard_sets(self.corpora, self.scratch)).files
        audio = sum(Recording.from_file(file).load().duration for file in files)
        peer = run_peer(self.peer, files, self.scratch / "timed-peer", self._whisper()) if self.peer else {}
        for name, formats, parts, model in (
            ("diarize", (), ["diarize"], None),
            (f"diarize with {FAST}", (), ["diarize"], FAST),
            ("transcribe", _DEFAULT_FORMATS, ["diarize", "recognize"], None),
        ):
            run_warm(files, self.scratch / f"warm-up {name}", formats, diarization_model=model)
            ours = run_warm(files, self.scratch / f"timed {name}", formats, diarization_model=model)
            theirs = sum(peer[part] for part in parts) if peer else None
            note = f"{theirs / ours:.1f} times the peer's" if theirs else ""
            yield Row(f"{name} speed, warm, calls/mono", "x real time", audio / ours, theirs and audio / theirs, note)
        yield Row("start-up: import torch, for scale", "s", run_cold("-c", "import torch").seconds)
        yield Row("start-up: talkover --help", "s", run_cold("-m", "talkover", "--help").seconds)
        length = Recording.from_file(files[0]).load().duration
        for command in ("diarize", "transcribe"):
            cost = run_cold("-m", "talkover", command, files[0], "-o", self.scratch / f"cold-{command}")
            note = f"peak memory {cost.peak_bytes / 1e9:.2f} GB"
            yield Row(f"cold {command}, one call of {length:.0f} s", "s", cost.seconds, note=note)

    def memory(self, hours: float) -> Iterator[Row]:
        test, folder = long_set(self.corpora, self.scratch / "sets", hours), self.scratch / "long"
        cost = run_cold("-m", "talkover", "diarize", *test.files, "-o", folder)
        yield Row(f"peak memory, diarizing {test.name}", "GB", cost.peak_bytes / 1e9, note=f"in {cost.seconds:.0f} s")
        der, note = _der(test, folder)
        yield Row(f"DER, {test.name}", "%", der, note=note)

    def arrays(self) -> Iterator[Row]:
        test = TestSet("rooms (simulated)", self.corpora / "rooms", self.corpora / "rooms")
        audio = sum(Recording.from_file(file).load().duration for file in test.files)
        Pipeline.of(Options(), jobs=len(test.files)).load(words=True)
        for name, rttm in (("reference turns", test.references / "ref.rttm"), ("blind", None)):
            seconds = run_warm(test.files, self.scratch / name, _DEFAULT_FORMATS, rttm=rttm)
            yield Row(f"transcribe speed, {test.name}, {name}", "x real time", audio / seconds)
            if find_spec("meeteval"):
                cpwer, note = _cpwer(test, self.scratch / name)
                yield Row(f"cpWER, {test.name}, {name}", "%", cpwer, note=note)
        der, note = _der(test, self.scratch / "blind", "*.json")
        yield Row(f"DER, {test.name}, blind", "%", der, note=note)

    def pairs(self) -> Iterator[Row]:
        """Each anchor on every mixture: as the target where its owner talks, and as a stranger elsewhere."""
        folder = self.corpora / "pairs"
        references, present, absent = read_transcripts(folder / "ref.stm"), [], []
        for anchor in sorted((folder / "anchors").glob("*.flac")):
            out = self.scratch / f"target-{anchor.stem}"
            run_warm([folder / f"{id}.flac" for id in references], out, ["json"], target=anchor)
            for id, reference in references.items():
                found = read_transcripts(out / f"{id}.json")[id]
                if anchor.stem in reference.speakers:
                    present.append((as_roles(reference, anchor.stem), found))
                else:
                    absent.append(not any(segment.speaker == TARGET for segment in found.segments))
        for role in (TARGET, OTHER) if find_spec("meeteval") else ():
            yield Row(f"WER of {role}, pairs (simulated), from an anchor", "%", speaker_wer(present, role))
        note = f"{sum(absent)} of {len(absent)}"
        yield Row("no target word, pairs without the anchor's owner", "%", 100 * sum(absent) / len(absent), note=note)

    def array_memory(self, hours: float) -> Iterator[Row]:
        file = long_array(self.corpora, self.scratch / "sets", hours)
        cost = run_cold("-m", "talkover", "separate", file, "-o", self.scratch / "long-tracks")
        note = f"in {cost.seconds:.0f} s"
        yield Row(f"peak memory, separating {hours:g} h of 8 channels, blind", "GB", cost.peak_bytes / 1e9, note=note)

    def _whisper(self) -> Path:
        return peers_whisper(Pipeline.of(Options()).models.asr[0].source)


def _der(test: TestSet, folder: Path, files: str = "[!.]*") -> tuple[float | None, str]:
    found = {id: turns for file in folder.glob(files) for id, turns in read_diarizations(file).items()}
    uem = read_uem(test.references / "all.uem") if (test.references / "all.uem").exists() else None
    report = score_diarization(read_diarizations(test.references / "ref.rttm"), found, uem, COLLAR)
    right = len(report.recordings) - report.total.miscounted_recordings
    return report.rates["der"], _interval(report.intervals()["der"]) + f"count right in {right} of {len(found)}"


def _cpwer(test: TestSet, folder: Path, files: str = "*.json") -> tuple[float | None, str]:
    found = {id: words for file in folder.glob(files) for id, words in read_transcripts(file).items()}
    report = score_transcripts(read_transcripts(test.references / "ref.stm"), found, ["cpwer"])
    return report.rates["cpwer"], _interval(report.intervals()["cpwer"]).rstrip("; ")


def _interval(bounds: tuple[float, float] | None) -> str:
    return f"{bounds[0]:.1f} to {bounds[1]:.1f}; " if bounds else ""
