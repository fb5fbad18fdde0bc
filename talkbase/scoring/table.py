"""Reports as plain-text tables."""

import unicodedata
from collections.abc import Callable, Mapping

from talkbase.scoring.der import DiarizationErrors
from talkbase.scoring.ratio import CONFIDENCE, RESAMPLES
from talkbase.scoring.report import CountsT, Report
from talkbase.scoring.word_errors import TranscriptErrors

_HEADINGS = {
    "der": "DER %",
    "miss": "miss %",
    "false_alarm": "false alarm %",
    "confusion": "confusion %",
    "jer": "JER %",
    "speaker_count_error": "count error",
    "wer": "WER %",
    "cpwer": "cpWER %",
    "tcpwer": "tcpWER %",
    "orcwer": "ORC-WER %",
}


def diarization_table(report: Report[DiarizationErrors], seed: int = 0) -> str:
    """A row per recording, the total with its intervals, and the protocol."""
    sizes: dict[str, Callable[[DiarizationErrors], str]] = {
        "speakers ref/hyp": lambda errors: f"{errors.reference_speakers}/{errors.hypothesis_speakers}",
        "speech s": lambda errors: f"{errors.speech_seconds:.1f}",
        "scored s": lambda errors: f"{errors.scored_seconds:.1f}",
    }
    return _table(report, sizes, seed)


def transcript_table(report: Report[TranscriptErrors], seed: int = 0) -> str:
    """The same for word errors, which are split into their kinds for the first metric."""
    metric = next(iter(report.total.metrics))
    sizes: dict[str, Callable[[TranscriptErrors], str]] = {
        "words": lambda errors: str(errors[metric].words),
        _HEADINGS[metric].replace("%", "sub/del/ins"): lambda errors: (
            f"{errors[metric].substitutions}/{errors[metric].deletions}/{errors[metric].insertions}"
        ),
    }
    return _table(report, sizes, seed)


def _table(report: Report[CountsT], sizes: Mapping[str, Callable[[CountsT], str]], seed: int) -> str:
    def row(name: str, counts: CountsT) -> list[str]:
        rates = [shown_number(ratio.value) for ratio in counts.ratios().values()]
        return [printable(name), *rates, *(size(counts) for size in sizes.values())]

    intervals = report.intervals(seed)
    heading = ["recording", *(_HEADINGS[name] for name in intervals), *sizes]
    body = [row(name, counts) for name, counts in report.recordings.items()]
    totals = [row("total", report.total)]
    footer = [f"{name.replace('_', ' ')}: {_setting(value)}" for name, value in report.protocol.items()]
    if any(intervals.values()):
        for side, label in enumerate(("low", "high")):
            bounds = [shown_number(interval[side] if interval else None) for interval in intervals.values()]
            totals.append([f"{CONFIDENCE} % {label}", *bounds, *[""] * len(sizes)])
        footer.append(f"intervals: {RESAMPLES} bootstrap resamples of the recordings, seed {seed}")
    footer += [f"note: {printable(note)}" for note in report.notes]

    widths = [max(map(cell_width, column)) for column in zip(heading, *body, *totals, strict=True)]
    rule = ["-" * width for width in widths]
    return "\n".join([*(padded_line(cells, widths) for cells in (heading, rule, *body, rule, *totals)), "", *footer])


def padded_line(cells: list[str], widths: list[int]) -> str:
    gaps = [" " * (width - cell_width(cell)) for cell, width in zip(cells, widths, strict=True)]
    numbers = (gap + cell for gap, cell in zip(gaps[1:], cells[1:], strict=True))
    return "  ".join([cells[0] + gaps[0], *numbers]).rstrip()


def cell_width(text: str) -> int:
    """Columns on a terminal."""
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text if not unicodedata.combining(c))


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shown_number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _setting(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:g} s"
