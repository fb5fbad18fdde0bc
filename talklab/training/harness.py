"""Training a task from its settings, or going on where it stopped."""

import logging
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger, TensorBoardLogger
from pytorch_lightning.plugins.io import TorchCheckpointIO
from pytorch_lightning.utilities.warnings import PossibleUserWarning

from talkbase.atomic import replacing
from talklab.compute import Compute
from talklab.training.experiment import Experiment
from talklab.training.learner import Learner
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


def train(kind: type[Task], settings: Training) -> Task:
    """Train to the end of the last epoch in `settings.out`."""
    compute = Compute.choose(settings.device)
    torch.manual_seed(settings.seed)
    task, experiment = kind(settings).train(), Experiment(settings.out)
    experiment.begin(settings.model_dump(mode="json"), task.sources)
    threads = settings.threads or max(compute.threads // settings.devices - settings.workers, 1)
    several = settings.devices * settings.nodes > 1
    launched = "LOCAL_RANK" in os.environ or int(os.environ.get("SLURM_NTASKS", 1)) > 1
    logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", category=PossibleUserWarning)
    warnings.filterwarnings("ignore", ".*LeafSpec")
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
        plugins=[_WholeFiles()],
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
    trainer.fit(Learner(task, settings, experiment, threads), ckpt_path=resumed, weights_only=True)
    return task
