"""The recipes, called as the docs call them, on stand-ins for the corpora and with options that keep them brief."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import soundfile

import talkover
from talkbase.formats import read_transcripts
from talkbase.kaldi import DataDirectory

EGS = Path(__file__).parents[1] / "egs"
BRIEF = "epochs=2 steps=1 batch=2 simulation.rooms.count=1 simulation.rooms.rt60=0.2"
ONCE = "epochs=1 steps=1 batch=1"


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


@pytest.fixture
def run(tmp_path, shell):
    """Call a recipe with more options, to work in a folder with a blank in its name, and give what it printed."""
    link(tmp_path / "egs", EGS)

    def call(line, *options, status=0):
        return shell(f"{line} --work 'my work' --ngpu 0 --nj 1 {shlex.join(map(str, options))}", status)

    return call


@pytest.fixture
def work(tmp_path):
    return tmp_path / "my work"


@pytest.fixture
def readers(corpora, tmp_path):
    """Some readers in LibriSpeech's layout, and a noise as MUSAN."""
    files = sorted((corpora / "voices").glob("*.opus"))
    parts = {"train-clean-5": files[:26], "dev-clean-2": files[26:30]}
    for part, some in parts.items():
        for file in some:
            link(tmp_path.joinpath("LibriSpeech", part, *file.name.split("-")[:2], file.name), file)
    link(tmp_path / "musan/noise/rain.opus", min(corpora.glob("noise/rain*")))


@pytest.fixture
def few(corpora, tmp_path):
    """Two short utterances each of two readers, with their text."""
    for reader in ("19", "3664"):
        chapter = min((corpora / "librispeech/test" / reader).iterdir())
        folder = tmp_path / "few" / reader / chapter.name
        files = sorted(chapter.glob("*.opus"), key=lambda file: file.stat().st_size)[1:3]
        for file in files:
            link(folder / file.name, file)
        (texts,) = chapter.glob("*.txt")
        lines = [line for line in texts.read_text().splitlines() if line.split()[0] in {file.stem for file in files}]
        (folder / texts.name).write_text("\n".join(lines))
    return "few"


@pytest.fixture
def actors(corpora, tmp_path):
    """Two speakers each of EmoDB and CREMA-D, and six of RAVDESS in a CSV file, all angry and calm."""
    files = [file for kind in ("05-02", "02-01") for file in corpora.glob(f"ravdess/*/03-01-{kind}-01-01-0[1-6].*")]
    rows = [
        f"{file};{'Angry' if '-05-02' in file.name else 'calm'};{file.parent.name};0,1;Kids talk." for file in files
    ]
    call = f"{corpora}/calls/mono/22bbed2fb6f14a78.flac;calm;Actor_01;;"
    (tmp_path / "labelled.csv").write_text("\n".join(["file;label;speaker;start;text", *rows, call]))
    link(tmp_path / "EmoDB/03a01Wa.opus", corpora / "emodb/angry/03a01Wa.opus")
    link(tmp_path / "CREMA-D/1001_DFA_ANG_XX.opus", corpora / "emodb/angry/08a01Wa.opus")
    link(tmp_path / "calls/angry.opus", files[0])


def results(work):
    rows = re.findall(r"^\| (\w+) \| (\w+) \| ([\d.]+) \|", (work / "exp/results.md").read_text(), re.MULTILINE)
    return [(f"{model}.{method}", float(der)) for model, method, der in rows]


def speakers(folder):
    return {utterance.speaker for utterance in DataDirectory.read(folder).utterances}


def test_the_callhome_demo_runs_every_stage_and_resumes(run, work, documented):
    demo = documented("docs/recipes.md", "callhome/run.sh --demo")
    options = [
        demo,
        "--demo-size",
        "small",
        "--overrides",
        "epochs=2 steps=2 batch=4 data.valid_chunks=2 model.speakers=2",
    ]
    run(*options, "--stop_stage", "2")
    assert not (work / "exp/sa").exists()
    assert "Stage 9" in run(*options, "--stage", "3")
    table = results(work)
    assert [name for name, _ in table] == [
        name
        for model in ("sa", "eda")
        for name in ("default.clustering", f"{model}_adapted.linked", f"{model}_adapted.whole")
    ]
    assert table[0][1] < 30
    assert not speakers(work / "data/train") & speakers(work / "data/held_out")

    def made():
        return {
            file: file.stat().st_mtime_ns for file in work.rglob("*") if file.is_file() and file.name != "results.md"
        }

    before = made()
    run(*options)
    assert made() == before
    (work / "exp/sa.safetensors").unlink()
    run(*options)
    assert {file.name for file, time in made().items() if time != before[file] and ".done" not in file.parts} == {
        "sa.safetensors"
    }


@pytest.mark.parametrize(
    ("recipe", "where"),
    [
        ("callhome", "LDC2001S97"),
        ("ami", "groups.inf.ed.ac.uk"),
        ("mini_librispeech", "openslr.org"),
        ("chime6", "openslr.org/150"),
        ("librimix", "openslr.org"),
        ("ravdess", "zenodo.org"),
    ],
)
def test_a_missing_corpus_is_named_with_where_to_get_it(run, recipe, where):
    assert where in run(f"egs/{recipe}/run.sh", status=1)


def test_options(run):
    assert re.search(r"--stop_stage +9 +the last", run("egs/callhome/run.sh", "--help"))
    assert "no option --path" in run("egs/callhome/run.sh", "--path", "x", status=2)
    assert "--nj takes a whole number" in run("egs/callhome/run.sh", "--nj=two", status=2)


def test_mini_librispeech(run, work, readers, documented):
    brief = ["--hold_out", 2, "--count", 1, "--teacher", "true", "--overrides", BRIEF, "--nj", 2]
    run(documented("docs/recipes.md", "egs/mini_librispeech"), *brief)
    assert [name for name, _ in results(work)] == ["default.clustering", "sa.linked", "sa.whole", "sa_adapted.whole"]
    train, dev, test = (speakers(work / "data" / name) for name in ("labelled", "dev_readers", "eval_readers"))
    assert (len(train), len(dev), len(test), len(train | dev | test)) == (24, 3, 3, 30)
    assert len(DataDirectory.read(work / "data/labelled").turns) == 24


def test_ami(run, work, readers, tmp_path, talk, examples, documented):
    for part, name in (("train", "ES2002a"), ("dev", "IB4001"), ("test", "EN2002c")):
        audio, turns = tmp_path / f"amicorpus/{name}/audio", tmp_path / f"annotations/only_words/rttms/{part}"
        audio.mkdir(parents=True)
        turns.mkdir(parents=True)
        soundfile.write(audio / f"{name}.Array1-01.wav", talk, 16000)
        (turns / f"{name}.rttm").write_text((examples / "conversation.rttm").read_text().replace("conversation", name))
    line, brief = documented("docs/recipes.md", "egs/ami"), f"{BRIEF} data.valid_chunks=2"
    run(line, "--overrides", f"{brief} model.width=32 model.inner=64", "--count", 1, "--stop_stage", 4)
    assert (work / "exp/simulated.safetensors").exists()
    run(line, "--overrides", brief, "--init", "fast")
    assert dict(results(work))["adapted_sdm.linked"] < 20


def test_a_fine_tuned_speaker_encoder_loads_in_the_product(run, work, readers, talk):
    fitting = "--monologues 10 --conversations 2 --rooms 1 --steps 100 --diarization-model fast"
    options = ["--corpus", "LibriSpeech", "--init", "ge2e", "--fit_options", fitting]
    run("egs/speaker_encoder/run.sh", *options, "--overrides", f"{BRIEF} epochs=1")
    assert re.search(r"\| exp/model( \| [\d.]+){3} \|", (work / "exp/results.md").read_text())
    assert talkover.diarize(talk, 16000, speaker_model=work / "exp/model", speakers=2).speakers == (
        "speaker1",
        "speaker2",
    )


def ablation(work, systems):
    rows = re.findall(r"^\| ([^|]+) \| ([^|]+) \| ([\d.]+) \|", (work / "exp/results.md").read_text(), re.MULTILINE)
    assert len(rows) == systems
    return {front: float(cpwer) for front, recognizer, cpwer in rows if recognizer in ("openai/whisper-base", "all")}


def test_chime6(run, work, tmp_path, corpora, load, few, documented, shell):
    audio, texts = tmp_path / "CHiME6/audio/dev", tmp_path / "CHiME6/transcriptions/dev"
    audio.mkdir(parents=True)
    texts.mkdir(parents=True)
    for index, channel in enumerate(load(corpora / "rooms/room1.flac")[:, : 74 * 1600]):
        soundfile.write(audio / f"S02_U0{1 + index // 3}.CH{1 + index % 3}.wav", channel, 16000)
    said = [
        {
            "speaker": f"P0{index}",
            "start_time": f"0:00:{s.start:05.2f}",
            "end_time": f"0:00:{s.end:05.2f}",
            "words": s.text,
        }
        | {"session_id": "S02"}
        for index, s in enumerate(read_transcripts(corpora / "rooms/ref.stm")["room1"].segments[:2])
    ]
    (texts / "S02.json").write_text(json.dumps(said))
    brief = f"{BRIEF} {ONCE} model.width=16 model.cells=8 data.labeller=tiny"
    options = ["--librispeech", few, "--overrides", brief, "--second", "tiny"]
    run(documented("docs/recipes.md", "egs/chime6"), "--sets", "dev", "--turns", "reference", *options)
    errors = ablation(work, 12)
    assert max(errors["GSS"], errors["two-stage GSS"], errors["ROVER"]) < errors["one channel"]

    link(tmp_path / "out", work / "exp/ablation/chime_dev/reference/gss.first")
    shell(documented("docs/corpora.md", "prepare chime6").replace("/corpora/", ""))
    assert f"{errors['GSS']:.2f}" in shell(documented("docs/corpora.md", "--from-first-turn"))


def test_simulated_array(run, work, few, readers, documented):
    options = [documented("docs/recipes.md", "egs/simulated_array"), "--corpus", few, "--scenes", "moving:noisy"]
    options += ["--count", 1, "--turns", "loose"]
    brief = "simulation.speakers=2 simulation.seconds=1 simulation.rooms.rt60=0.2"
    run(*options, "--overrides", brief, "--stop_stage", "2")
    run(*options, "--stage", "6")
    scores = {file.name: json.loads(file.read_bytes())["sdr"] for file in work.glob("exp/ablation/*/loose/*.sdr.json")}
    assert scores["gss.sdr.json"] > scores["one_channel.sdr.json"] + 2


def test_librimix(run, work, few, readers, documented):
    data = ["--train_corpus", few, "--test_corpus", few, "--levels", "0", "--overlaps", "100", "--count", "1"]
    brief = f"{ONCE} data.valid_mixtures=1 data.seconds=7 simulation.rooms.chance=0"
    run(
        documented("docs/recipes.md", "egs/librimix"),
        *data,
        "--auxiliary",
        "on",
        "--model",
        "tiny",
        "--overrides",
        brief,
    )
    rows = re.findall(r"^\| ([a-z, -]+) \| ([\d.]+) \|", (work / "exp/results.md").read_text(), re.MULTILINE)
    assert [name for name, _ in rows] == ["plain", "separator", "target-speaker, auxiliary loss"] * 2
    assert all(0 <= float(wer) < 200 for _, wer in rows)


def test_tone_on_the_users_own_labels(run, work, tmp_path, actors, documented, shell):
    brief = "model.whisper=tiny data.recognizer=tiny simulation.rooms.chance=0"
    stages = ["--overrides", f"{brief} {ONCE} batch=2", "--heads_overrides", f"{brief} copies=0 no_speech=5"]
    run(documented("docs/calls.md", "egs/tone/run.sh"), "--test_every", "8", "--stop_stage", "3", *stages)
    shell(documented("docs/calls.md", "--tone-model").replace("egs/tone", "'my work'") + " --no-words")
    assert json.loads((tmp_path / "out/angry.analysis.json").read_bytes())["tone"]["call"]["dsat"] > 0.5
    turns = [u for u in DataDirectory.read(work / "data/all").utterances if u.recording.startswith("22bb")]
    assert min(turn.start for turn in turns) == pytest.approx(9.3, abs=0.5)  # after the agent's greeting


def test_response_obligation_on_the_users_own_labels(run, work, tmp_path, examples, talk, documented, shell):
    for name in ("kiosk.opus", "kiosk.visual.csv"):
        link(tmp_path / name, examples / name)
    for name in ("train.csv", "test.csv"):
        shutil.copy(examples / "kiosk.csv", tmp_path / name)
    run(documented("docs/respond.md", "--places none"), "--overrides", "epochs=1 steps=5")
    assert re.search(r"\| all[^|]*\| [\d.]+", (work / "exp/results.md").read_text())
    (tmp_path / "calls").mkdir()
    soundfile.write(tmp_path / "calls/a.wav", talk[:56_000], 16000)
    line = documented("docs/respond.md", "own-1.safetensors").replace("egs/response_obligation", "'my work'")
    assert '"decision"' in shell(line)


def test_the_calls_demo(run, work, tmp_path, documented):
    brief = ["--dialogues", 16, "--systems", "both.context", "--count", 1]
    run(documented("docs/speak.md", "run.sh --demo"), *brief, "--overrides", "epochs=1 steps=1 batch=2")
    assert re.search(r"\| both.context( \| [\d.]+){4}", (work / "exp/results.md").read_text())
    clips = json.loads((work / "exp/listening_key.json").read_bytes())
    (folder := tmp_path / "folder_of_csv_files").mkdir()
    rows = [f"{listener},{clip},naturalness,4" for clip in clips for listener in "ab"]
    (folder / "a.csv").write_text("\n".join(["listener,clip,question,score", *rows]))
    assert re.search(r"both.context.* 4\.0", run(documented("docs/speak.md", "--ratings")))


def test_the_other_documented_calls_prepare_their_data(run, work, tmp_path, corpora, readers, actors, manual, shell):
    """Their later stages are those above, or differ in a config."""
    shell("python egs/callhome/local/make_demo_corpus.py made")
    shell("python egs/calls/local/make_demo_corpus.py made --dialogues 4")
    names = {"LDC2001S97": "callhome", "swbd": "switchboard", "sre": "sre"}
    names |= {"jsut_ver1.1": "jsut", "STUDIES-2": "calls", "STUDIES": "studies"}
    for name, made in names.items():
        (tmp_path / "made" / made).rename(tmp_path / name)
    (tmp_path / "sre2000-key").mkdir()
    next(tmp_path.glob("LDC2001S97/**/fullref.rttm")).rename(tmp_path / "sre2000-key/fullref.rttm")
    next(tmp_path.glob("sre/**/speaker_list")).rename(tmp_path / "speaker_list")
    link(tmp_path / "CORPORA", corpora)
    link(tmp_path / "RAVDESS", corpora / "ravdess")
    link(tmp_path / "LibriSpeech/train-clean-100", corpora / "librispeech/test")
    (data,) = re.findall(r"`DATA` stands for `(.*?)`", (EGS.parent / "docs/models.md").read_text("utf-8"))
    for example in manual:
        if example.text.startswith("egs/") and not example.elsewhere:
            offline = ["--init", "ge2e"] * ("speaker_encoder" in example.text)
            run(example.text.replace("DATA", data), "--stop_stage", 1, *offline)
            assert list(work.glob("data/**/wav.scp")), example
            shutil.rmtree(work)
