"""`talkover simulate`, `train` and `average`."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from talkbase.errors import InputError, OptionError
from talkbase.extras import importing
from talklab.logs import show_progress
from talkover.cli.failure import reported

OVERRIDES = {"allow_extra_args": True, "ignore_unknown_options": True}
"""The context of a command that passes its arguments on to Hydra."""

_TASKS = {
    "eend": "eend.training.task:EendTask",
    "speaker": "talklab.speakers.training.task:SpeakerTask",
    "separator": "separation.training.task:SeparatorTask",
    "tsasr": "talkover.adapting:SeparatedAdapterTask",
    "acoustic": "tsasr.training.acoustic:AcousticTask",
    "tone": "talkover.adapting:TranscribedToneTask",
    "tone-heads": "talkover.adapting:ToneHeads",
    "obligation": "dialogue.obligation.task:ObligationTask",
    "tts": "dialogue.speech.training.acoustic:TtsTask",
    "vocoder": "dialogue.speech.training.vocoder:VocoderTask",
}
_CHOICES = ", ".join(_TASKS)
_EXTRAS = dict.fromkeys(
    ("hydra", "matplotlib", "omegaconf", "pyroomacoustics", "pytorch_lightning", "sklearn", "soundfile", "tensorboard"),
    "train",
) | {"parselmouth": "praat"}


@contextmanager
def _research() -> Iterator[None]:
    """Show progress on standard error, and name the extra if it is missing."""
    show_progress()
    with reported(), importing(_EXTRAS):
        yield


def train(context: typer.Context, task: Annotated[str, typer.Argument(help=f"One of {_CHOICES}.")]) -> None:
    """Train a model into an experiment folder, or resume there.

    Takes Hydra overrides, such as data.speech=data/train model=eda out=exp/eda.
    --config FILE starts from a YAML file, --cfg job prints all settings, and -m sweeps.
    For model=NAME of your own, TALKOVER_MODELS names the folder with NAME.py.
    """
    with _research():
        if task not in _TASKS:
            raise OptionError(f"there is no task {task!r}, only {_CHOICES}")
        from talklab.overrides import run_configured

        kind = pkgutil.resolve_name(_TASKS[task])
        run_configured(kind.Settings, kind.fit, context.args, kind.groups, kind.presets(), kind.package)


def simulate(context: typer.Context) -> None:
    """Write simulated recordings as a Kaldi data directory, with its overlap statistics.

    Takes Hydra overrides, such as speech=data/train out=data/simulated count=500 simulation.speakers=3.
    --config FILE starts from a YAML file, and --cfg job prints all settings.
    """
    with _research():
        from talklab.overrides import run_configured
        from talklab.simulation.corpus import CorpusSettings, write_corpus

        run_configured(CorpusSettings, write_corpus, context.args, {"simulation": "conversations"})


def average(
    sources: Annotated[list[Path], typer.Argument(exists=True, help="An experiment folder, or checkpoints.")],
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The checkpoint to write.")],
    last: Annotated[int, typer.Option(min=1, help="How many of a folder's epochs to take.")] = 10,
) -> None:
    """Average the weights of a model's checkpoints."""
    with _research():
        from talklab.checkpoint import Checkpoint
        from talklab.training.experiment import Experiment

        files = []
        for source in sources:
            found = Experiment(source).checkpoints()[-last:] if source.is_dir() else [source]
            if not found:
                raise InputError(f"{source}: has no checkpoints; `talkover train` writes one after each epoch")
            files += found
        output.parent.mkdir(parents=True, exist_ok=True)
        Checkpoint.average(files).write(output)
        typer.echo(f"{output}: the mean of {', '.join(file.stem for file in files)}", err=True)
