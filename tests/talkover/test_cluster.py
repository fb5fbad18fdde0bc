"""A worker process takes seconds to start, so two tests have real ones, and the others' workers are threads."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError
from pathlib import Path

import dask
import numpy as np
import pytest
import soundfile
from distributed import LocalCluster, Security, Status, get_worker

from talkbase.signal import RATE
from talkbase.turns import Diarization
from talkover.cluster.worker import own_device
from talkover.pipeline import Pipeline

# A worker runs this as it starts. The first to put a result in place dies just before, its receipt written.
SPY = """
import json, os, signal
from pathlib import Path
import psutil

def dask_setup(worker):
    notes, replace = Path(os.environ["NOTES"]), Path.replace

    def listening(process):
        return [c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"]

    def spying(self, target):
        if str(target).endswith(".rttm"):
            family = [psutil.Process(pid) for pid in {os.getpid(), os.getppid(), int(os.environ["COMMAND"])}]
            keys = Path(os.environ["NOTES"]).glob("keys-*")
            seen = {
                "hosts": [ip for process in family for ip in listening(process)],
                "addresses": [worker.address, worker.scheduler.address],
                "pages": len(worker.http_application.wildcard_router.rules),
                "modes": [path.stat().st_mode & 0o777 for folder in keys for path in (folder, *folder.iterdir())],
            }
            (notes / f"{os.getpid()}.json").write_text(json.dumps(seen))
            try:
                (notes / "victim").unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            except FileNotFoundError:
                pass
        return replace(self, target)

    Path.replace = spying
"""


def files(folder):
    """All below it, hidden ones and empty folders too."""
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.fixture
def clips(command, talk):
    """Two seconds of each speaker, silence, and a bad file."""
    Path("in").mkdir()
    for name, samples in (("a", talk[: 2 * RATE]), ("b", talk[6 * RATE : 8 * RATE]), ("quiet", np.zeros(99))):
        soundfile.write(f"in/{name}.wav", samples, RATE)
    Path("in/bad.wav").write_text("not audio")
    return "in"


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """The folder of what workers saw, and of the jobs' keys and logs."""
    (folder := tmp_path / "notes").mkdir()
    (folder / "spy.py").write_text(SPY)
    monkeypatch.setenv("NOTES", str(folder))
    monkeypatch.setenv("COMMAND", str(os.getpid()))
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    on_ctrl_c = signal.getsignal(signal.SIGINT)
    import dask_jobqueue  # noqa: F401  # its defaults, before any are overridden

    signal.signal(signal.SIGINT, on_ctrl_c)
    queue = {"shared-temp-directory": str(folder), "scheduler-options": {"host": "127.0.0.1"}}
    queue["worker-extra-args"] = ["--host", "127.0.0.1", "--no-nanny", "--preload", str(folder / "spy.py")]
    with dask.config.set(
        {f"jobqueue.{name}.{key}": value for name in ("slurm", "sge") for key, value in queue.items()}
    ):
        yield folder


def stand_in(path, script):
    path.write_text(f"#!/bin/bash\n{script}\n")
    path.chmod(0o755)


def closed_to_others(notes):
    seen = [json.loads(file.read_bytes()) for file in notes.glob("*.json")]
    assert {host for worker in seen for host in worker["hosts"]} == {"127.0.0.1"}
    assert {address.partition(":")[0] for worker in seen for address in worker["addresses"]} == {"tls"}
    assert {worker["pages"] for worker in seen} == {0}
    return seen


def test_two_workers_give_the_files_and_messages_of_a_local_run_though_one_is_killed(command, clips, notes, documented):
    (notes / "victim").touch()
    here = command("diarize", clips, "-o", "out", status=1).splitlines()
    Path("out").rename("here")
    with dask.config.set({"distributed.worker.preload": [str(notes / "spy.py")]}):
        options = documented("docs/cluster.md", "--workers 8").replace("8", "2").split()[3:]
        there = command("diarize", clips, *options, status=1).splitlines()
    assert files("out") == files("here") and Path("out/a.rttm").read_text()
    (lost,) = set(there) - set(here)
    assert "its worker was lost" in lost and set(here) < set(there)
    assert "in/quiet.wav: no speech was found" in there and there[-1] == "out: 3 done, 0 up to date, 1 failed"
    assert len(closed_to_others(notes)) >= 2


def test_a_slurm_job_in_another_folder(command, clips, notes, documented):
    stand_in(notes / "sbatch", 'cd "$NOTES"; cp "$1" job; setsid bash job >log 2>&1 & echo "Submitted batch job $!"')
    stand_in(notes / "scancel", 'touch "$NOTES/cancelled"; kill -- "-$1"')
    Path("data").mkdir()
    Path("data/wav.scp").write_text("a in/a.wav\nb cat in/b.wav |\n")
    options = ["data", "--allow-pipes", "--voice", "Ann=in/a.wav", "--threads", 1]
    job = documented("docs/cluster.md", "--scheduler slurm").split()[3:]
    command("diarize", *options, "-o", "here")
    command("diarize", *options, *job, "--workers", 1, "--job", "cores=2", "--job", "memory=3GiB")
    assert files("out") == files("here") and "Ann" in Path("out/a.rttm").read_text()
    script = (notes / "job").read_text().splitlines()
    assert {f"#SBATCH {line}" for line in ("-p cpu", "--cpus-per-task=2", "--mem=3G", "-t 08:00:00")} < set(script)
    assert [worker["modes"] for worker in closed_to_others(notes)] == [[0o700, 0o600, 0o600]]
    assert (notes / "cancelled").exists() and not list(notes.glob("keys-*"))


def test_a_terminated_run_leaves_no_sge_job_or_key(command, clips, notes):
    stand_in(notes / "qsub", 'cp "$1" "$NOTES/job"; echo "Your job 71 has been submitted"; kill "$COMMAND"')
    stand_in(notes / "qdel", 'echo "$1" >"$NOTES/cancelled"')
    job = ["--job", "directive=-pe smp 2", "--job", "resource-spec=mem_free=4G"]
    command("diarize", clips, "-o", "out", "--scheduler", "sge", "--workers", 1, *job, status=130)
    assert {"#$ -pe smp 2", "#$ -l mem_free=4G"} < set((notes / "job").read_text().splitlines())
    assert (notes / "cancelled").read_text() == "71\n" and not list(notes.glob("keys-*"))
    assert not files("out")


def test_a_refused_job_is_reported(command, clips, notes):
    stand_in(notes / "sbatch", "echo invalid partition >&2; exit 1")
    assert "invalid partition" in command("diarize", clips, "-o", "out", "--scheduler=slurm", "--workers=2", status=1)
    assert not list(notes.glob("keys-*"))


@pytest.fixture
def cluster():
    """The user's own: four workers, behind TLS with credentials from dask's config."""
    keys = Security.temporary()
    own = {"ca-file": keys.tls_ca_file, "client.cert": keys.tls_client_cert, "client.key": keys.tls_client_key}
    quiet = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        LocalCluster(
            n_workers=4, threads_per_worker=1, processes=False, memory_limit=0, security=keys, **quiet
        ) as made,
        dask.config.set({f"distributed.comm.tls.{key}": value for key, value in own.items()}),
    ):
        yield made


@pytest.fixture
def run(command, clips, cluster, documented):
    options = documented("docs/cluster.md", "tls://").split()[3:-1]

    def run(name, *arguments, status=0):
        return command(name, *arguments, *options, cluster.scheduler_address, status=status)

    return run


def test_a_recording_that_keeps_losing_workers_fails_alone(run, cluster, monkeypatch):
    held = []

    def deadly(self, recording, advance):
        held.append(
            sum(task.state in ("waiting", "queued", "processing") for task in [*cluster.scheduler.tasks.values()])
        )
        if recording.id != "a":
            return Diarization(recording.id, ())
        worker = get_worker()
        worker.loop.add_callback(worker.close, executor_wait=False)
        while worker.status != Status.closed:
            time.sleep(0.01)
        raise CancelledError

    for number in range(8):
        soundfile.write(f"in/{number}.wav", np.zeros(99), RATE)
    monkeypatch.setattr(Pipeline, "diarize", deadly)
    printed = run("diarize", "in", status=1)
    assert "error: in/a.wav: 3 workers were lost" in printed and "11 done, 0 up to date, 1 failed" in printed
    assert len(cluster.scheduler.workers) == 1 and max(held) <= 4


def test_ctrl_c_stops_the_users_workers_and_leaves_them_running(run, cluster, monkeypatch):
    stopped = threading.Event()

    def endless(self, recording, advance):
        os.kill(os.getpid(), signal.SIGINT)
        try:
            for _ in range(3000):
                time.sleep(0.01)
                advance(0)
        except CancelledError:
            stopped.set()
            raise

    monkeypatch.setattr(Pipeline, "diarize", endless)
    for name in [*sys.modules]:  # dask-jobqueue takes the signal as it is imported
        if name.startswith(("dask_jobqueue", "talkover.cluster.run", "talkover.cluster.launch")):
            monkeypatch.delitem(sys.modules, name)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    try:
        run("diarize", "in/a.wav", status=130)
    finally:
        signal.signal(signal.SIGINT, before)
    assert stopped.wait(60) and len(cluster.scheduler.workers) == 4
    assert not files("out")


def test_a_lost_scheduler_ends_the_run_and_blames_no_recording(run, cluster, monkeypatch):
    def cutting(self, recording, advance):
        for stream in list(cluster.scheduler.client_comms.values()):
            cluster.loop.add_callback(stream.abort)
        while True:
            time.sleep(0.01)
            advance(0)

    monkeypatch.setattr(Pipeline, "diarize", cutting)
    printed = run("diarize", "in/a.wav", "in/b.wav", status=1)
    assert "the scheduler was lost" in printed and ".wav" not in printed


def test_workers_that_cannot_do_the_work_say_why(run, monkeypatch):
    assert "no-such.rttm" in run("diarize", "in/a.wav", "--rttm", "no-such.rttm", status=1)
    assert "unknown device" in run("diarize", "in/a.wav", "--device", "abacus", status=2)
    monkeypatch.setattr("talkover.cluster.worker.exists", lambda path: path.name != "a.wav")
    assert f"does not see {Path.cwd() / 'in/a.wav'}" in run("diarize", "in/a.wav", status=1)

    def version(_):
        return "2.0" if threading.current_thread() is threading.main_thread() else "1.0"

    monkeypatch.setattr("talkover.cluster.dispatch.version", version)
    assert "has Talkover 1.0, and this is Talkover 2.0" in run("diarize", "in/a.wav", status=1)


def test_one_unfit_worker_is_left_out(run, command, monkeypatch):
    monkeypatch.setattr("talkover.cluster.worker.exists", lambda path: get_worker().name != 0)
    assert "the run goes on without that worker" in run("separate", "in/a.wav", "in/b.wav")
    command("separate", "in/a.wav", "in/b.wav", "-o", "here", "--threads", 1)
    assert files("out") == files("here")


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ("--workers 0", "whole number"),
        ("--scheduler slurm", "needs --workers"),
        ("--scheduler pbs", "tcp://HOST:PORT"),
        ("--scheduler tls://127.0.0.1:0", "distributed.comm.tls"),
        ("--workers 2 --job queue=a", "needs --scheduler"),
        ("--scheduler sge --workers 2 --job colour=red", "a key from"),
        ("--scheduler sge --workers 2 --job cores=many", "whole number"),
        ("--scheduler sge --workers 2 --job memory=4", "such as 4GB"),
    ],
)
def test_a_wrong_call(command, clips, wrong, message):
    assert message in command("diarize", clips, "-o", "out", *wrong.split(), status=2)


def test_only_a_cluster_needs_the_extra(command, clips, monkeypatch):
    monkeypatch.delitem(sys.modules, "talkover.cluster.run", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    command("diarize", "in/quiet.wav", "-o", "out", "--workers", 2)
    assert "pip install '.[cluster]'" in command("diarize", clips, "-o", "out", "--workers", 2, status=1)


def test_help_loads_no_dask():
    loaded = "import sys, talkover.cli; sys.exit(bool({'dask', 'distributed'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", loaded], check=True)


def test_workers_take_the_gpus_in_turn():
    assert [own_device("auto", number, 2) for number in range(3)] == ["cuda:0", "cuda:1", "cuda:0"]
    assert [own_device("auto", 1, 0), own_device("cpu", 1, 2), own_device("cuda:0", 1, 2)] == ["auto", "cpu", "cuda:0"]


@pytest.mark.parametrize(
    ("settings", "recordings", "options"),
    [
        ("nj=2", 100, "--workers 2"),
        ("nj=2", 99, ""),
        ("nj=1", 100, ""),
        ("nj=12 ngpu=2", 100, "--workers 2"),
        ("nj=8 scheduler=slurm job=(queue=a cores=2)", 3, "--scheduler slurm --workers 8 --job queue=a --job cores=2"),
    ],
)
def test_the_recipes_nj(tmp_path, examples, settings, recordings, options):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/wav.scp").write_text("a a.wav\n" * recordings)
    script = f"""set -euo pipefail; resolve() {{ paths=("$1"); }}; talkover() {{ echo "$@"; }}
        . "$0/callhome/cmd.sh"; ngpu=0 {settings}; . "$0/common/stages.sh"; decode talkover diarize data"""
    printed = subprocess.check_output(["bash", "-c", script, examples.parent / "egs"], cwd=tmp_path, text=True)
    assert printed.split() == ["diarize", "data", *options.split()]
