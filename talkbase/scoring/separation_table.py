"""A separation report as a plain-text table."""

from talkbase.scoring.ratio import CONFIDENCE, RESAMPLES
from talkbase.scoring.separation import SeparationReport
from talkbase.scoring.table import cell_width, padded_line, printable, shown_number


def separation_table(report: SeparationReport, seed: int = 0) -> str:
    """A row per reference, the total with its intervals, and the protocol."""
    heading = ["recording", "speaker", "track", "SDR dB", "SI-SDR dB"]
    body = [
        [*map(printable, (id, score.speaker, score.track or "-")), shown_number(score.sdr), shown_number(score.si_sdr)]
        for id, scores in report.recordings.items()
        for score in scores.speakers
    ]
    totals = [["total", "", "", *map(shown_number, report.rates.values())]]
    footer = [f"{name.replace('_', ' ')}: {value}" for name, value in report.protocol.items()]
    if intervals := [interval for interval in report.intervals(seed).values() if interval]:
        for side, label in enumerate(("low", "high")):
            totals.append(
                [f"{CONFIDENCE} % {label}", "", "", *(shown_number(interval[side]) for interval in intervals)]
            )
        footer.append(f"intervals: {RESAMPLES} bootstrap resamples of the recordings, seed {seed}")
    footer += [f"note: {printable(note)}" for note in report.notes]
    widths = [max(map(cell_width, column)) for column in zip(heading, *body, *totals, strict=True)]
    rule = ["-" * width for width in widths]
    return "\n".join([*(padded_line(cells, widths) for cells in (heading, rule, *body, rule, *totals)), "", *footer])
