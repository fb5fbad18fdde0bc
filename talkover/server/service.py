"""All that one server holds, and its background threads."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Annotated

from fastapi import Depends
from fastapi.requests import HTTPConnection

from talkbase.errors import OptionError
from talkover.server.board import Board
from talkover.server.errors import NO_ROOM, is_full
from talkover.server.intake import Intake
from talkover.server.janitor import Janitor
from talkover.server.metrics import Metrics
from talkover.server.sessions import Sessions
from talkover.server.settings import Settings
from talkover.server.store.calls import Store
from talkover.server.store.jobs import Jobs
from talkover.server.store.listing import Listing
from talkover.server.store.voices import Voices
from talkover.server.watcher import Watcher
from talkover.server.webhook import Webhook
from talkover.server.worker import Worker

log = logging.getLogger(__name__)

_AFTER_A_FAULT, _PARTING, _LONGEST_PAUSE = 10, 20, 60  # seconds
_NICENESS = 10


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.store = settings, Store(settings.data)
        try:
            self.jobs, self.listing = Jobs(self.store), Listing(self.store.database)
            self._check_redaction()
            self.voices = Voices(self.store.folder.voices)
            self.sessions = Sessions(settings.token or self.store.folder.token())
        except BaseException:
            self.store.close()
            raise
        self.intake, self.board, self.metrics = Intake(self.store, settings), Board(settings), Metrics()
        self._stop = threading.Event()
        self.worker = Worker(self.store, self.voices, settings, self.metrics, self._stop)
        self.transcribing, self.drawing = threading.Lock(), threading.Semaphore(2)
        """Held while a transcript or a page is made for a client, so that many cannot crowd out the live calls."""
        self._threads: list[threading.Thread] = []

    def start(self, give_up: Callable[[Exception], None]) -> None:
        """`give_up` is told if the models cannot be loaded."""
        settings = self.settings
        self._spawn("worker", self._work, give_up)
        self._spawn("janitor", self._repeat, Janitor(self.store, settings.retention_days, self._stop).step, 1)
        if settings.watch:
            self._spawn("watcher", self._repeat, Watcher(settings.watch, self.intake).step, 2)
        if settings.webhook:
            self._spawn("webhook", self._repeat, Webhook(settings.webhook, self.store.database, self.metrics).step, 0.2)

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join(_PARTING)
        self.store.close()

    def _check_redaction(self) -> None:
        if self.settings.options.redact and (count := self.jobs.unredacted()):
            if not self.settings.redact_stored:
                raise OptionError(
                    f"{self.settings.data}: {count} of its calls are not redacted; "
                    "add --redact-stored to redact them for good, or choose another data folder"
                )
            self.jobs.redact_stored()

    def _spawn(self, name: str, target: Callable[..., None], *arguments: object) -> None:
        self._threads.append(threading.Thread(target=target, name=name, args=arguments, daemon=True))
        self._threads[-1].start()

    def _work(self, give_up: Callable[[Exception], None]) -> None:
        if sys.platform == "linux":  # there it holds for this thread and those that it starts, so live calls go first
            os.nice(_NICENESS)
        try:
            self.worker.load()
        except Exception as error:
            give_up(error)
        else:
            self._repeat(self.worker.step, 0.2)

    def _repeat(self, step: Callable[[], bool], pause: float) -> None:
        """Until the server stops. A step that gives False is followed by a pause, which grows with its own time."""
        while not self._stop.is_set():
            try:
                began = time.monotonic()
                self._stop.wait(0 if step() else min(pause + 4 * (time.monotonic() - began), _LONGEST_PAUSE))
            except Exception as error:
                known = NO_ROOM if is_full(error) else error if isinstance(error, OSError) else None
                log.error("the %s waits: %s", threading.current_thread().name, known or error, exc_info=not known)
                self._stop.wait(_AFTER_A_FAULT)


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
"""A route's parameter that is given the service."""
