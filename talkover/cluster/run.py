"""A run on a cluster, from starting or joining it to clearing up."""

import asyncio
import logging
import os
import signal
import threading
from contextlib import AsyncExitStack, suppress

from distributed import Client, Security, SpecCluster
from distributed.utils import silence_logging_cmgr

from talkbase.errors import OptionError, TalkoverError
from talkbase.machine import cores
from talkover.batch.runner import Batch
from talkover.cluster.dispatch import Dispatcher
from talkover.cluster.launch import local_cluster, queue_cluster
from talkover.cluster.order import Order, placed_order
from talkover.cluster.placement import QUEUES, Placement


def work_on_cluster(batch: Batch, placement: Placement) -> None:
    with placed_order(batch, local=placement.scheduler is None) as order, silence_logging_cmgr(logging.CRITICAL):
        try:
            with batch.progress:
                asyncio.run(_run(batch, order, placement))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        except (OSError, RuntimeError, ValueError) as error:  # dask has no errors of its own for these
            if isinstance(error, TalkoverError):
                raise
            raise TalkoverError(f"{placement.scheduler or 'the local cluster'}: {str(error).strip()}") from error


async def _run(batch: Batch, order: Order, placement: Placement) -> None:
    _cancel_on_signals()
    scheduler, workers = placement.scheduler, placement.workers and min(placement.workers, len(batch.items))
    place: SpecCluster | str
    async with AsyncExitStack() as stack:
        if scheduler is None:
            place = await stack.enter_async_context(local_cluster(workers or 1, batch.options.threads or cores()))
        elif scheduler in QUEUES:
            place = await stack.enter_async_context(queue_cluster(scheduler, workers or 1, placement.job_settings()))
        else:
            _check_credentials(scheduler)
            place = scheduler
        client = Client(place, asynchronous=True, set_as_default=False)
        stack.push_async_callback(_close, client)
        await client
        await Dispatcher(client, batch, order, workers).run()


async def _close(client: Client) -> None:
    """A client that was trying to reconnect raises that failure when it closes, which would hide the first one."""
    with suppress(OSError, RuntimeError):
        await client.close()


def _check_credentials(address: str) -> None:
    own = Security().get_tls_config_for_role("client")
    if address.startswith("tls://") and not (own["ca_file"] and own["cert"]):
        raise OptionError(
            f"{address} needs ca-file, client.cert and client.key under distributed.comm.tls in dask's config"
        )


def _cancel_on_signals() -> None:
    """As Ctrl-C does, so that no job or key outlives the command. A signal that is ignored, as by nohup, stays so."""
    if os.name == "posix" and threading.current_thread() is threading.main_thread() and (run := asyncio.current_task()):
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == signal.SIG_DFL:
                asyncio.get_running_loop().add_signal_handler(number, run.cancel)
