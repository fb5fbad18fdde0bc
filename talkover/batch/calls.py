"""What `tone` and `analyze` do for one call of a batch."""

from functools import cached_property, partial

from callscope.results import Analysis
from callscope.table import SUFFIX
from talkbase.audio import Recording
from talkover.analyst import Analyst, Listed
from talkover.batch.filenames import on_disk
from talkover.batch.outputs import Output
from talkover.batch.tasks import Task
from talkover.hearing import Advance


class CallTask(Task):
    @cached_property
    def analyst(self) -> Analyst:
        return Analyst(self.pipeline)

    def load(self) -> None:
        self.analyst.load()
        super().load()

    def output(self, recording: Recording, listed: Listed) -> "partial[Output]":
        analyst, options = self.analyst, self.pipeline.options
        more = [self.pipeline.models.tone_model, analyst.rules, analyst.script, listed]
        return self._outputs(recording, *more, options.agent_channel, options.agent_tone)


class Toning(CallTask):
    doing = "Listening"

    def complete(self, recording: Recording, advance: Advance) -> bool:
        listed = self.analyst.listed(recording)
        output = self.output(recording, listed)(self.folder / on_disk(f"{recording.id}.tone.json"))
        if output.is_done():
            return False
        output.write(self.analyst.tone(recording, advance, listed).write)
        return True


class Analyzing(CallTask):
    doing = "Analyzing"

    @property
    def words(self) -> bool:
        return self.pipeline.options.words

    def complete(self, recording: Recording, advance: Advance) -> bool:
        from talkover.report.call import write_call_page

        at = self.output(recording, listed := self.analyst.listed(recording))
        stored, page = (at(self.folder / on_disk(recording.id + suffix)) for suffix in (SUFFIX, ".analysis.html"))
        if stored.is_done():
            if page.is_done():
                return False
            analysis = Analysis.read(stored.path)
            hearing = self.pipeline.listen(recording, advance, analysis.words().turns, self.words)
        else:
            analysis, hearing = self.analyst.analyze(recording, advance, listed)
            stored.write(analysis.write)
        page.write(partial(write_call_page, analysis, hearing.scene.mix, tracks=hearing.levelled_tracks))
        return True
