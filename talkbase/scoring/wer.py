"""Word error rates of transcripts with several speakers."""

import math
from collections.abc import Collection, Mapping, Sequence
from importlib.util import find_spec

from talkbase.errors import OptionError
from talkbase.extras import missing
from talkbase.scoring.normalizers import NORMALIZERS
from talkbase.scoring.report import Report, notes_on
from talkbase.scoring.timeline import Span
from talkbase.scoring.tokens import Utterance, by_speaker, tokenize
from talkbase.scoring.word_errors import TranscriptErrors, WordErrors
from talkbase.transcript import Transcript

METRICS = ("wer", "cpwer", "tcpwer", "orcwer")


def score_transcripts(
    reference: Mapping[str, Transcript],
    hypothesis: Mapping[str, Transcript],
    metrics: Collection[str] = METRICS,
    normalizer: str = "english",
    collar: float = 5.0,
    unscored: Mapping[str, Sequence[Span]] | None = None,
) -> Report[TranscriptErrors]:
    """Score every recording that either mapping names.

    `collar` is tcpWER's tolerance, in seconds on each side. Words in the stretches of `unscored` count on neither side.
    """
    _check_options(metrics, normalizer, collar)
    _check_installed()
    normalize = NORMALIZERS[normalizer]()
    metrics = [metric for metric in METRICS if metric in metrics]
    recordings, bounded = {}, []
    for name in sorted({*reference, *hypothesis}):
        transcripts = (side.get(name, Transcript(name, 0.0)) for side in (reference, hypothesis))
        spoken, found = (tokenize(each, normalize, (unscored or {}).get(name, ())) for each in transcripts)
        results = {metric: _errors(metric, spoken, found, collar) for metric in metrics}
        recordings[name] = TranscriptErrors({metric: errors for metric, (errors, _) in results.items()})
        if not all(exact for _, exact in results.values()):
            bounded.append(name)

    protocol: dict[str, str | float] = {"normalizer": normalize.description}
    if unscored:
        protocol["scored_region"] = "the whole recording, less what the reference marks as unscored"
    if "wer" in metrics:
        protocol["wer_order"] = "segments by start time"
    if "tcpwer" in metrics:
        protocol["tcp_collar_per_side"] = collar
        protocol["word_times"] = "as given, else spread over the segment by characters"
    if "orcwer" in metrics:
        greedy = f"greedy, an upper bound, on {len(bounded)} of {len(recordings)} recordings; otherwise exact"
        protocol["orc_search"] = greedy if bounded else "exact"
    cases = {
        "not in the hypothesis, so all deletions": reference.keys() - hypothesis.keys(),
        "not in the reference, so all insertions": hypothesis.keys() - reference.keys(),
        "too large for the exact search, so ORC-WER is an upper bound": bounded,
    }
    total = sum(recordings.values(), TranscriptErrors(dict.fromkeys(metrics, WordErrors())))
    return Report(recordings, total, protocol, notes_on(cases))


def _check_installed() -> None:
    for module in ("meeteval", "whisper_normalizer"):
        if not find_spec(module):
            raise missing(module, "score")


def _check_options(metrics: Collection[str], normalizer: str, collar: float) -> None:
    if not metrics or not set(metrics) <= set(METRICS):
        raise OptionError(f"the metrics must be among {', '.join(METRICS)}, not {metrics!r}")
    if normalizer not in NORMALIZERS:
        raise OptionError(f"the normalizer must be one of {', '.join(NORMALIZERS)}, not {normalizer!r}")
    if not 0 <= collar < math.inf:
        raise OptionError(f"the collar must be a number of seconds, zero or more, not {collar}")


def _errors(
    metric: str, reference: list[Utterance], hypothesis: list[Utterance], collar: float
) -> tuple[WordErrors, bool]:
    """The errors, and whether they are exact."""
    from talkbase.scoring.alignment import Aligner, TimedAligner
    from talkbase.scoring.orc import orc_errors

    if metric == "wer":
        words = ([token for _, tokens in side for token in tokens] for side in (reference, hypothesis))
        return Aligner().errors(*words), True
    if metric == "orcwer":
        return orc_errors(reference, by_speaker(hypothesis))
    aligner = TimedAligner(collar) if metric == "tcpwer" else Aligner()
    spoken, found = by_speaker(reference), by_speaker(hypothesis)
    return aligner.paired_errors(spoken, found, aligner.pair_speakers(spoken, found)), True
