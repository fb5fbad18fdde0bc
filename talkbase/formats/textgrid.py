"""Praat TextGrid: for each speaker a tier of segments, and a tier "NAME - words" where word times are known."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from talkbase.formats.assemble import segments_of
from talkbase.formats.praat import Values, quoted
from talkbase.formats.script import join_text, one_line
from talkbase.formats.subtitles import UNKNOWN_SPEAKER
from talkbase.formats.table import recording_of
from talkbase.transcript import Segment, Transcript, Word

_WORDS = " - words"
_SHORTEST = 0.001


def read(path: Path) -> dict[str, Transcript]:
    values = Values(path)
    header = "Praat's TextGrid header"
    if not values.text(header).lower().startswith("ootextfile") or values.text(header).lower() != "textgrid":
        raise values.error(f"expected {header}")
    _, duration = values.span()
    segments: dict[str, list[Segment]] = defaultdict(list)
    words: dict[str, list[Word]] = defaultdict(list)
    for _ in range(values.count() if values.take("<exists>").lower() == "<exists>" else 0):
        name, intervals = _read_tier(values)
        speaker, _, level = name.rpartition(" - ")
        if level == "words":
            words[speaker or UNKNOWN_SPEAKER] += intervals
        elif level != "phones":
            segments[name] += [Segment(name or UNKNOWN_SPEAKER, i.start, i.end, i.text) for i in intervals]
    values.finish()
    found = tuple(s for name in {**segments, **words} for s in _with_words(name, segments[name], words[name]))
    return {recording_of(path): Transcript(recording_of(path), duration, found)}


def _read_tier(values: Values) -> tuple[str, list[Word]]:
    """The tier's name and labelled intervals. A point tier has none."""
    kind = values.text("a tier's class").lower()
    if kind not in ("intervaltier", "texttier"):
        raise values.error(f"unknown class of tier {kind!r}")
    name = values.text("a tier's name")
    values.span()
    intervals = []
    for _ in range(values.count()):
        if kind == "texttier":
            values.take("a point's time")
            values.text()
            continue
        start, end = values.span()
        if text := one_line(values.text()):
            intervals.append(Word(text, start, end))
    return name, intervals


def _with_words(speaker: str, segments: list[Segment], words: list[Word]) -> list[Segment]:
    if not segments:
        return segments_of(speaker, words)
    words = sorted(words, key=lambda word: word.start + word.end)
    middles = [(word.start + word.end) / 2 for word in words]
    return [
        replace(s, words=tuple(words[bisect_left(middles, s.start) : bisect_left(middles, s.end)])) for s in segments
    ]


def render(transcript: Transcript) -> str:
    tiers = []
    spoken: dict[str, list[Segment]] = {speaker: [] for speaker in transcript.speakers}
    for segment in transcript.segments:
        spoken[segment.speaker].append(segment)
    for speaker, segments in spoken.items():
        tiers.append((speaker, _disjoint(segments)))
        if words := _disjoint(word for segment in segments for word in segment.words):
            tiers.append((speaker + _WORDS, words))
    tiers = tiers or [("speech", [])]  # Praat's editor needs a tier
    end = max(round(transcript.duration, 3), _SHORTEST, *(intervals[-1].end for _, intervals in tiers if intervals))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {end:.3f}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, intervals) in enumerate(tiers, 1):
        lines.append(f"    item [{number}]:")
        lines += (f"        {line}" for line in _tier_lines(name, list(_with_gaps(intervals, end))))
    return "".join(f"{line} \n" if line else "\n" for line in lines)


def _tier_lines(name: str, intervals: list[Word]) -> Iterator[str]:
    yield from (
        'class = "IntervalTier"',
        f"name = {quoted(one_line(name))}",
        "xmin = 0",
        f"xmax = {intervals[-1].end:.3f}",
    )
    yield f"intervals: size = {len(intervals)}"
    for number, interval in enumerate(intervals, 1):
        yield f"intervals [{number}]:"
        yield f"    xmin = {interval.start:.3f}"
        yield f"    xmax = {interval.end:.3f}"
        yield f"    text = {quoted(interval.text)}"


def _disjoint(items: Iterable[Segment | Word]) -> list[Word]:
    """A tier allows neither overlap nor empty length: an item starts where the last ends, or joins it if within it."""
    intervals: list[Word] = []
    for item in sorted(items, key=lambda item: item.start):
        start = round(float(item.start), 3)
        end = round(max(float(item.end), start + _SHORTEST), 3)
        reached = intervals[-1].end if intervals else 0.0
        if end <= reached:
            intervals[-1] = replace(intervals[-1], text=join_text([intervals[-1].text, item.text]))
        else:
            intervals.append(Word(one_line(item.text), max(start, reached), end))
    return intervals


def _with_gaps(intervals: list[Word], end: float) -> Iterator[Word]:
    reached = 0.0
    for interval in intervals:
        if interval.start > reached:
            yield Word("", reached, interval.start)
        yield interval
        reached = interval.end
    if end > reached:
        yield Word("", reached, end)
