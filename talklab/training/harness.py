"""Training a task from its settings, or going on where it stopped."""

import logging
import os
import re
import sys
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger, TensorBoardLogger
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.plugins.io import TorchCheckpointIO

from talkbase.atomic import replacing
from talkbase.errors import OptionError, TalkoverError
from talklab.compute import Compute
from talklab.training.experiment import Experiment
from talklab.training.learner import Learner, set_up_logging
from talklab.training.settings import Training
from talklab.training.task import Task

log = logging.getLogger(__name__)


class _WholeFiles(TorchCheckpointIO):
    """Lightning's own writing passes through the system's temporary folder, and so is not atomic on another disk."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with replacing(Path(path)) as partial, partial.open("wb") as file:
            torch.save(checkpoint, file)


class _AfterEpoch(ModelCheckpoint):
    """Lightning runs callbacks of this class last, so the state is saved once the epoch's other files are."""

    def setup(self, *args: Any, **kwargs: Any) -> None:
        """The folder is expected to hold an earlier state."""

    def on_train_epoch_end(self, trainer: Trainer, learner: Any) -> None:
        trainer.save_checkpoint(learner.experiment.state, weights_only=False)

    def on_train_end(self, *args: Any, **kwargs: Any) -> None:
        """The last epoch is saved already."""


def train(kind: type[Task], settings: Training) -> None:
    """Train to the end of the last epoch in `settings.out`."""
    set_up_logging()
    compute = Compute.choose(settings.device)
    launched = "LOCAL_RANK" in os.environ or int(os.environ.get("SLURM_NTASKS", 1)) > 1
    if settings.nodes > 1 and not launched:
        raise OptionError(
            "nodes: several need a launcher that starts a process for each device, such as srun or torchrun"
        )
    torch.manual_seed(settings.seed)
    task, experiment = kind(settings).train(), Experiment(settings.out)
    sources = (
        {"init": Path(settings.init or ""), **task.sources} if Path(settings.init or "").is_file() else task.sources
    )
    experiment.begin(task.settings.model_dump(mode="json"), {role: path for role, path in sources.items() if path})
    threads = settings.threads or max(compute.threads // settings.devices - settings.workers, 1)
    several = settings.devices * settings.nodes > 1
    table = CSVLogger(settings.out, "logs")
    trainer = Trainer(
        accelerator=compute.device.type,
        devices=settings.devices,
        num_nodes=settings.nodes,
        strategy=("ddp" if launched else "ddp_spawn") if several else "auto",
        precision=settings.precision,
        max_epochs=settings.epochs,
        logger=[table, TensorBoardLogger(settings.out, "logs", table.version, default_hp_metric=False)],
        log_every_n_steps=min(settings.steps, 10),
        callbacks=[_AfterEpoch(save_top_k=0)],
        # Within a Slurm job of one task, Lightning would take every process that we spawn for that task.
        plugins=[_WholeFiles()] if launched else [_WholeFiles(), LightningEnvironment()],
        use_distributed_sampler=False,
        enable_model_summary=False,
        enable_progress_bar=sys.stdout.isatty(),
        default_root_dir=settings.out,
    )
    resumed = experiment.state if experiment.state.exists() else None
    log.info(
        "%s %s: %d parameters",
        "Resuming" if resumed else "Training",
        settings.out,
        sum(p.numel() for p in task.parameters()),
    )
    try:
        trainer.fit(Learner(task, settings, experiment, threads), ckpt_path=resumed, weights_only=True)
    except torch.multiprocessing.ProcessRaisedException as error:  # it holds only the text of a traceback
        if ours := re.search(r"^talkbase\.errors\.\w+: (.*)", str(error), re.MULTILINE | re.DOTALL):
            raise TalkoverError(ours[1].strip()) from error
        raise
