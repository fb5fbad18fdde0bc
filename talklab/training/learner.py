"""A task as Lightning runs it."""

import logging
import time
import warnings
from collections import defaultdict
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.loggers import TensorBoardLogger
from pytorch_lightning.utilities.warnings import PossibleUserWarning
from torch import Tensor
from torch.utils.data import DataLoader

from talkbase.atomic import replacing
from talkbase.errors import TalkoverError
from talklab.logs import show_progress
from talklab.training.batches import Batches, Steps
from talklab.training.experiment import Experiment
from talklab.training.muon import Muon
from talklab.training.pictures import draw
from talklab.training.settings import Training
from talklab.training.task import Task

log = logging.getLogger(__name__)

_PATIENCE = 20  # steps in a row that may be skipped


def set_up_logging() -> None:
    """Our progress, without Lightning's hints on settings that the harness has chosen on purpose."""
    show_progress()
    logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", category=PossibleUserWarning)
    warnings.filterwarnings("ignore", ".*LeafSpec")


class Learner(LightningModule):
    def __init__(self, task: Task, settings: Training, experiment: Experiment, threads: int) -> None:
        super().__init__()
        self.task, self.settings, self.experiment, self.threads = task, settings, experiment, threads
        self.strict_loading = False  # a task may leave what is frozen out of its state
        self._skipped = 0
        self._losses: list[Tensor] = []
        self._began = self._idle_since = self._waited = 0.0

    def setup(self, stage: str) -> None:
        set_up_logging()
        torch.set_num_threads(self.threads)
        torch.set_flush_denormal(True)

    def train_dataloader(self) -> DataLoader:
        settings = self.settings
        batches = Batches(
            self.task.examples, settings.seed, range(self.global_rank, settings.batch, self.trainer.world_size)
        )
        return DataLoader(
            batches,
            batch_size=None,
            sampler=Steps(lambda: self.global_step, settings.steps),
            num_workers=settings.workers,
            persistent_workers=settings.workers > 0,
            prefetch_factor=4 if settings.workers else None,
            pin_memory=self.device.type == "cuda",
        )

    def configure_optimizers(self) -> torch.optim.Optimizer:
        groups = defaultdict(list)
        for name, parameter in self.task.named_parameters():
            if parameter.requires_grad:
                groups[self.task.rate_factor(name), parameter.ndim > 1].append(parameter)
        optimizer = {"adamw": torch.optim.AdamW, "muon": Muon}[self.settings.optimizer.name]
        return optimizer(
            [{"params": group, "factor": factor, "decays": decays} for (factor, decays), group in groups.items()],
            betas=(0.9, 0.98),
        )

    def on_train_epoch_start(self) -> None:
        self._began = self._idle_since = time.perf_counter()
        self._waited, self._losses = 0.0, []

    def training_step(self, batch: dict[str, Any], index: int) -> Tensor:
        self._waited += time.perf_counter() - self._idle_since
        if "error" in batch:
            raise batch["error"]
        # Dropout and the like depend on the step alone, as the batch does.
        torch.manual_seed(
            np.random.SeedSequence([self.settings.seed, self.global_step, self.global_rank]).generate_state(1)[0]
        )
        losses = self.task.losses(batch)
        loss = torch.stack(list(losses.values())).sum()
        if loss.isfinite():
            self._losses.append(loss.detach())
            self.log_dict({f"train/{name}": value for name, value in losses.items()}, batch_size=1)
            self.log("train/loss", loss, prog_bar=True, batch_size=1)
        else:
            arrays = [value for value in batch.values() if isinstance(value, Tensor)]
            faulty = [name for i, name in enumerate(batch["name"]) if not all(a[i].isfinite().all() for a in arrays)]
            names = "; ".join(faulty or batch["name"])
            log.warning("Step %d is skipped, since its loss is not finite. Look at: %s", self.global_step, names)
        return loss

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        """Set the rate from the settings, so that a new one applies on resuming, and drop a gradient with a NaN.

        By now all processes have the same gradient, so they drop it together.
        """
        settings = self.settings
        rate = settings.optimizer.rate * settings.schedule.factor(self.global_step, settings.epochs * settings.steps)
        for group in optimizer.param_groups:
            group["lr"], group["weight_decay"] = (
                rate * group["factor"],
                settings.optimizer.weight_decay * group["decays"],
            )
        self.log("train/rate", rate, batch_size=1)
        finite = torch.nn.utils.clip_grad_norm_(self.parameters(), settings.optimizer.clip).isfinite()
        self._skipped = 0 if finite else self._skipped + 1
        if not finite:
            optimizer.zero_grad()
        if self._skipped >= _PATIENCE:
            raise TalkoverError(f"no gradient was finite for {_PATIENCE} steps; check the data, or lower the rate")

    def on_train_batch_end(self, outputs: Any, batch: Any, index: int) -> None:
        self._idle_since = time.perf_counter()

    def on_train_epoch_end(self) -> None:
        seconds, epoch = time.perf_counter() - self._began, self.global_step // self.settings.steps
        if self.trainer.is_global_zero:
            self.task.checkpoint().write(self.experiment.checkpoint(epoch))
            self.task.eval()
            with torch.no_grad():
                figures = {f"valid/{name}": value for name, value in self.task.validate().items()}
                self._save_pictures(epoch)
            self.task.train()
            figures["epoch/loss"] = float(torch.stack(self._losses).mean()) if self._losses else np.nan
            figures |= {"epoch/seconds": seconds, "epoch/data_wait_share": self._waited / seconds}
            for logger in self.loggers:
                logger.log_metrics(figures | {"epoch": epoch - 1}, self.global_step)
                logger.save()
            log.info("Epoch %d: %s", epoch, ", ".join(f"{name} {value:.4g}" for name, value in figures.items()))

    def _save_pictures(self, epoch: int) -> None:
        for name, panels in self.task.pictures().items():
            figure, path = draw(panels), self.experiment.folder / "pictures" / f"{name}-{epoch:04d}.png"
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as partial:
                figure.savefig(partial, format="png")
            for logger in self.loggers:
                if isinstance(logger, TensorBoardLogger):
                    logger.experiment.add_figure(name, figure, self.global_step, close=False)
