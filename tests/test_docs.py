"""Every example in the docs is run here as it is written, unless another test takes it from `documented`.

Files that the examples name are made in `desk`, and `STAND_INS` lists all that is changed in a command.
"""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import threading
import time
import tomllib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import httpx
import numpy as np
import pytest
import soundfile
import typer

from talkbase.formats import write_diarizations, write_transcripts
from talkbase.kaldi import DataDirectory, Utterance
from talkbase.signal import RATE
from talkbase.transcript import Segment, Transcript, Word
from talkbase.turns import Diarization, Turn
from talkover.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [file.relative_to(ROOT).as_posix() for file in (ROOT / "README.md", *sorted(ROOT.glob("[de]*/*.md")))]

BRIEF = "epochs=1 steps=1 batch=2 workers=0"
DRY = "simulation.rooms.chance=0"
TINY_TONE = f"model.whisper=tiny {DRY}"
STAND_INS = {
    r"^talkover train eend (?!.*(steps=|-m )).*": rf"\g<0> {BRIEF} data.seconds=3",
    r"^talkover train separator .*": rf"\g<0> {BRIEF} {DRY} model.width=12 model.cells=8 data.valid_mixtures=1",
    r"^talkover train tsasr .*": rf"\g<0> {BRIEF} {DRY} batch=1 data.seconds=6 data.labeller=tiny",
    r"^talkover train tone .*": rf"\g<0> {BRIEF} {TINY_TONE}",
    r"^talkover train tone-heads .*": rf"\g<0> {TINY_TONE} copies=0 no_speech=5",
    r"^talkover simulate .*": r"\g<0> count=1 simulation.seconds=3 simulation.rooms.rt60=0.2",
    r"(?<=whisper-)medium|(?<=--asr-model )small": "tiny",
    r"^make .*": r"MAKEFLAGS= \g<0> VENV=.venv",
    r"rtsp://\S+": "$STREAM",
}
SHORTENED = {"examples/README.md", *(f"docs/{name}.md" for name in ("arrays", "calls", "live", "overlap", "usage"))}
"""The pages that get only the example's first three turns."""
EXPECTED = {
    "README.md": {
        "": r"(?s)tests with -n.*total +[012]\.\d.*Saturday",
        "out/conversation.txt": "Ann: Hi",
        "out/meeting.html": "Saturday",
    },
    "docs/usage.md": {"": "Saturday", "out/talk.vtt": "John", "subtitles/monday.srt": "Ann Lee: Hi"},
    "docs/overlap.md": {"out/conversation.txt": "target: Hi", "tracks/conversation/target.flac": "fLaC"},
    "docs/calls.md": {"": r"1 +first .* Cards(?s:.*)\nturn-taking 0\.", "out/ranking.csv": '"conversation"'},
    "docs/live.md": {"": r'(?s)("type": "turn".*"type": "end".*){3}'},
    "docs/arrays.md": {"": r"speaker1 \d.*\nspeaker2 \d", "voted/meeting.txt": "Hi John"},
    "docs/training.md": {"": r"total +\d\.\d", "out/first.tone.json": "dsat"},
    "docs/scoring.md": {"": r"(?s)(total +\d.*){3}"},
    "docs/formats.md": {"meeting.vtt": "Hi John"},
    "docs/page.md": {"call.html": "Saturday"},
    "docs/respond.md": {"": r'(?s)"respond": true.*True When does the restaurant close', "lobby.state": "."},
    "docs/simulation.md": {"data/meetings/rttm": "SPEAKER"},
    "docs/speak.md": {"answer.wav": "WAVE"},
}
"""What a page's examples print, under "", and what they write."""


@pytest.fixture(scope="module")
def desk(tmp_path_factory, examples, talk, encode):
    """The files that the examples name. Each recording is the example's first question, or that and its answer."""
    folder = tmp_path_factory.mktemp("desk")
    question, exchange = talk[: 7 * RATE // 2], talk[: 6 * RATE]

    def new(name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        return folder / name

    shutil.copytree(examples, folder / "examples")
    soundfile.write(new("shortened.wav"), talk[: 12 * RATE], RATE)
    for name in ("calls/first.wav", "call.wav", "meetings/monday.wav", "table.wav", "sources/meeting/ann.flac"):
        soundfile.write(new(name), question, RATE)
    heard = np.stack([question, np.roll(question, 3)], 1) + np.random.default_rng(0).normal(0, 1e-3, (len(question), 2))
    for name, samples in (("meeting.wav", heard), ("shelf.flac", heard[:, 1]), ("tracks/meeting/a.flac", heard[:, 0])):
        soundfile.write(new(name), samples, RATE)
    encode(new("meeting.mp4"), question, "aac")
    encode(new("talk.mkv"), question, "flac")
    shutil.copy(examples / "ann.opus", new("team/Ann Lee.opus"))
    yesterday = time.strftime("%F %T", time.localtime(time.time() - time.localtime().tm_hour * 3600 - 12 * 3600))
    new("calls/list.csv").write_text(f"file,start,agent,queue\nfirst.wav,{yesterday},Ann Lee,Cards\n")
    new("dialogue.csv").write_text("speaker,text\ncaller,Where is my refund?\n")

    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    # An environment that make finds built, and whose pytest only says how it was called.
    for name, text in {"bin/talkover": 'talkover "$@"', "bin/pytest": 'echo "tests with $*"'}.items():
        new(f".venv/{name}").write_text(f"#!/bin/sh\n{text}\n")
        new(f".venv/{name}").chmod(0o755)
    for stamp in (".torch", ".plain", ".dev"):
        new(f".venv/{stamp}").touch()

    turns = Diarization("meeting", (Turn(0.3, 3.1, "ann"),))
    said = Segment("ann", 0.3, 3.1, "Hi John", (Word("Hi", 0.3, 0.6), Word("John", 0.6, 3.1)))
    for name in ("turns.rttm", "ref.rttm"):
        write_diarizations([turns], new(name))
    for name in ("ref.stm", "third.ctm", "first/meeting.stm", "second/meeting.stm", "results/meeting.stm"):
        write_transcripts([Transcript("meeting", 3.5, (said,))], new(name), name[-3:])
    new("all.uem").write_text("meeting 1 0 3.5\n")
    shutil.copy(examples / "conversation.rttm", new("ami.rttm"))

    soundfile.write(new("exchange.wav"), exchange, RATE)
    labels = (Turn(0.3, 3.1, "ann"), Turn(3.7, 5.6, "john"))
    clips = [
        Utterance(f"s{n % 4}-{n}", "ann" if n % 2 else "john", n, n + 3, f"s{n % 4}", "some words", emotion=emotion)
        for n, emotion in enumerate(["angry"] * 4 + ["neutral"] * 4)
    ]
    voices = DataDirectory({name: f"examples/{name}.opus" for name in ("ann", "john")}, tuple(clips))
    for name in ("dev", "test", "calls"):
        DataDirectory({"exchange": "exchange.wav"}, turns={"exchange": labels}).write(folder / "data" / name)
    for name in ("train", "readers", "valid"):
        voices.write(folder / "data" / name)
    return folder


@pytest.fixture(autouse=True)
def at_the_desk(desk, tmp_path, monkeypatch):
    shutil.copytree(desk, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def follow(shell, capsys, monkeypatch, talk):
    """Run examples in their order, the commands first, and give what they printed."""
    Path("recorder.pcm").write_bytes((talk[: 7 * RATE // 2] * 32767).astype("<i2").tobytes())
    soundfile.write("recorder.raw", talk[: 7 * RATE // 2 : 2], RATE // 2, "ULAW")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=Path.cwd())) as stream:
        threading.Thread(target=stream.serve_forever, args=(0.05,)).start()
        monkeypatch.setenv("STREAM", f"http://127.0.0.1:{stream.server_port}/call.wav")

        def run(examples):
            lines = [example.text for example in examples if example.language == "sh"]
            for pattern, replacement in STAND_INS.items():
                lines = [re.sub(pattern, replacement, line) for line in lines]
            lines = [re.sub("^recorder", f"cat recorder.{'raw' if 'mulaw' in line else 'pcm'}", line) for line in lines]
            assert not [line for line in lines if re.search(r"://|--scheduler", line)], "give it a stand-in"
            printed = shell("\n".join(lines))
            for example in examples:
                if example.language == "python":
                    exec(example.text, {})
            return printed + capsys.readouterr().out

        yield run
        stream.shutdown()


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in (ROOT / page).read_text("utf-8")])
def test_a_page(page, manual, follow):
    own = [example for example in manual if example.page == page and not example.elsewhere]
    if page in SHORTENED:
        shutil.copy("shortened.wav", "examples/conversation.opus")
    if page == "docs/training.md":
        Path("my_models").mkdir()
        Path("my_models/gru.py").write_text(next(example.text for example in own if "class Gru" in example.text))
    if page == "docs/scoring.md":
        shutil.copytree("results", "out")
    # Recipes are run by test_recipes.py, and the commands that install are checked below.
    printed = follow([example for example in own if not example.text.startswith(("egs/", "pip ", "talkover bench"))])
    for file, pattern in EXPECTED.get(page, {}).items():
        assert re.search(pattern, Path(file).read_text("utf-8", "replace") if file else printed), (file, printed)


def test_a_sweep_goes_to_slurm(shell, documented):
    sbatch = (
        "mkdir bin; printf '#!/bin/sh\\ncp \"$1\" job; exit 1' > bin/sbatch; cp bin/sbatch bin/srun; chmod +x bin/*"
    )
    shell(f'{sbatch}; export PATH="$PWD/bin:$PATH"; {documented("docs/training.md", "submitit_slurm")}', status=1)
    job = Path("job").read_text()
    assert all(f"#SBATCH --{line}" in job for line in ("gpus-per-node=1", "time=600", "array=0-3"))


def test_the_server(documented, warm, shell, talk, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    serve = "exec " + documented("docs/server.md", "talkover serve") + f" --port {port}"
    with subprocess.Popen(["sh", "-c", serve], env=os.environ | {"PATH": warm}, stdout=subprocess.PIPE) as server:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=10), timeout=240) as http:
                while http.get(f"http://127.0.0.1:{port}/health").json()["models"] != "ready":
                    time.sleep(0.1)
            monkeypatch.setenv("TOKEN", token := Path("calls-data/token").read_text().strip())
            upload = documented("docs/server.md", "curl").replace("8765", port)
            assert json.loads(shell(f"{upload} -s"))["agent"] == "Ann"
            soundfile.write("call.raw", talk[: 7 * RATE // 2 : 2], RATE // 2, "ULAW")
            shutil.copy("call.wav", "examples/conversation.opus")
            names = {"token": token, "packets": [Path("call.raw").read_bytes()]}
            exec(documented("docs/server.md", "websockets").replace("8765", port), names)
            exec(documented("docs/server.md", "import OpenAI").replace("8765", port), names)
            assert "turn" in {event["type"] for event in names["events"]} and "Saturday" in names["reply"].text
        finally:
            server.kill()
            server.communicate()


def quoted(start):
    """The commands that begin so, in the docs' blocks and in their sentences."""
    for page in PAGES:
        for found in re.findall(rf"(?m)(?:^|`)({start}[^`\n#]*)", (ROOT / page).read_text("utf-8")):
            yield page, shlex.split(found.rstrip("\\ "))


def options(words):
    return {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)} - {"--help"}


def test_quoted_commands_and_options_exist():
    for page, words in quoted("talkover "):
        command, rest = typer.main.get_command(app), words[1:]
        while hasattr(command, "commands") and rest and not rest[0].startswith("-"):
            command = command.commands[rest.pop(0)]
        known = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
        assert options(rest) <= known or command.context_settings, (page, words)


def test_quoted_recipes_and_tools_take_their_options(shell):
    for name in ("egs", "tools"):
        Path(name).symlink_to(ROOT / name)
    for _, words in quoted(r"egs/\w+/run\.sh "):
        shell(shlex.join([*(word for word in words if word != "DATA"), "--help"]))
    for page, words in quoted(r"python (?:-m )?tools"):
        call = words[: 2 + (words[1] == "-m")]
        assert Path(call[-1].removesuffix(".py").replace(".", "/") + ".py").exists(), page
        if named := options(words[2:]):
            assert named <= options(shell(shlex.join([*call, "--help"])).split()), page


def test_quoted_extras_and_targets_exist():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    for page, words in quoted(r"pip install '\.\["):
        assert set(words[2][2:-1].split(",")) <= set(extras), page
    for _, words in quoted(r"make (?=-C|test|lint|demo)"):
        subprocess.run([*words, "--dry-run"], cwd=ROOT, check=True, capture_output=True)


def test_links_lead_somewhere():
    for page in (ROOT / name for name in PAGES):
        for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if heading:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], page
