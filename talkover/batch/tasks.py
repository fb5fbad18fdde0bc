"""What `diarize` and `transcribe` do for one recording of a batch."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib.metadata import version
from pathlib import Path

from talkbase.audio import Recording
from talkbase.formats import SUFFIXES, read_transcripts, write_diarization, write_transcript
from talkover.batch.outputs import Output, short_hash
from talkover.pipeline import Advance, Pipeline


@dataclass(frozen=True)
class Task:
    """Writes the missing files of a recording in `folder`. With no `formats` it only diarizes."""

    pipeline: Pipeline
    folder: Path
    formats: Sequence[str] = ()

    def missing(self, recording: Recording) -> dict[str, Output]:
        """The outputs still to be written, by format."""
        settings = ascii([self._settings, recording.id, recording.digest(), self.pipeline.given_turns(recording)])
        key = short_hash(settings)
        outputs = {format: self._output(recording, format, key) for format in self.formats or ["rttm"]}
        return {format: output for format, output in outputs.items() if not output.is_done()}

    def complete(self, recording: Recording, missing: dict[str, Output], advance: Advance) -> None:
        if not self.formats:
            missing["rttm"].write(partial(write_diarization, self.pipeline.diarize(recording, advance)))
            return
        scene: Callable = cache(partial(self.pipeline.scene, recording))
        stored = self._output(recording, "json", next(iter(missing.values())).key)
        if stored.is_done():
            (transcript,) = read_transcripts(stored.path).values()
        else:
            transcript = self.pipeline.transcribe(recording, advance, scene())
        for format in sorted(missing, key=lambda format: format != "json"):
            if format == "html":
                from talkover.report.page import write_page

                missing[format].write(partial(write_page, transcript, scene().mix))
            else:
                missing[format].write(partial(write_transcript, transcript, format=format))

    def _output(self, recording: Recording, format: str, key: str) -> Output:
        name = recording.id + (SUFFIXES | {"html": ".html"})[format]
        # The name is UTF-8 on disk under any locale.
        return Output(self.folder / os.fsdecode(name.encode()), key, short_hash(os.path.realpath(recording.source)))

    @cached_property
    def _settings(self) -> list[object]:
        """All but the recording that decides a result."""
        options, models = self.pipeline.options, self.pipeline.models
        voices = [(name, Recording.from_file(f).digest()) for name, files in options.voice_files.items() for f in files]
        words = [models.asr, options.language] if self.formats else []
        turns = [models.diarization, models.speaker, options.speaker_bounds, str(options.channels), voices]
        turns += [str(options.method), self.pipeline.thresholds]
        return [version("talkover"), *turns, *words]
