"""A transcript for people to read: time, speaker and text, one segment a line."""

from talkbase.formats.script import one_line
from talkbase.transcript import Transcript


def render(transcript: Transcript) -> str:
    return "".join(
        f"[{_clock(segment.start)}] {one_line(f'{segment.speaker}: {segment.text}')}\n"
        for segment in transcript.segments
    )


def _clock(time: float) -> str:
    minutes, seconds = divmod(int(time), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
