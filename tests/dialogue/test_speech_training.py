import json
import re
import runpy
import shlex
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.utils.data import default_collate

from dialogue.speech.card import write_card
from dialogue.speech.conversation import Line
from dialogue.speech.empathy import STYLES, Answer, Style
from dialogue.speech.evaluation.comparison import plot_prosody, statistics
from dialogue.speech.evaluation.listening import write_test
from dialogue.speech.evaluation.opinions import opinions, render_opinions, write_opinions
from dialogue.speech.models.conditions import Conditioner, Conditions, labels_of
from dialogue.speech.models.fastspeech import FastSpeech
from dialogue.speech.trained import TrainedVoice
from dialogue.speech.training.acoustic import TtsSettings, TtsTask
from dialogue.speech.training.alignment import Aligner
from dialogue.speech.training.corpus import Corpus
from dialogue.speech.training.examples import inputs_of
from dialogue.speech.training.vocoder import VocoderSettings, VocoderTask
from talkbase.corpora import prepare_corpus
from talkbase.errors import InputError, OptionError
from talklab.sentences import DEFAULT
from talkover.speaking import speak

LOCAL = Path(__file__).parents[2] / "egs/calls/local"
CONDITIONS = ("agent_emotion", "user_emotion", "speaker", "context")
TINY = {"width": 8, "encoder_layers": 1, "decoder_layers": 1, "postnet_layers": 0, "dropout": 0}


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A few of the demo's dialogues, as copies of the corpora and as data directories."""
    folder = tmp_path_factory.mktemp("speech")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(LOCAL)
        studio = runpy.run_path(str(LOCAL / "make_demo_corpus.py"))["Studio"](0)
    studio.read_speech(folder / "copies/jsut/basic5000", 2)
    for name, count in (("calls", 5), ("studies", 2)):
        studio.dialogues(folder / "copies", name, count)
    for name in ("jsut", "calls", "studies"):
        prepare_corpus(name, [folder / "copies" / name])[""].write(folder / name)
    return folder


def task_of(work, *on, corpora=("calls", "studies"), **more):
    conditions = {name: name in on for name in CONDITIONS} | {"sentences": DEFAULT, "dropout": 0}
    data = {"speech": [work / name for name in corpora], "language": "en"}
    torch.manual_seed(0)
    return TtsTask(TtsSettings(data=data, model=TINY, conditions=conditions, dump=work / "dump", **more))


def batch_of(task, size=8):
    return default_collate([task.examples(np.random.default_rng(n)) for n in range(size)])


def opened(work, folder):
    return Corpus.open(folder, "en", TtsSettings(dump=work / "dump"))


def test_each_line_gets_its_own_audio_and_history(work):
    takes = opened(work, work / "calls").takes
    script = (work / "copies/calls/S-dialogue/S01/txt/S01-Dialogue-02.txt").read_text("utf-8").splitlines()
    assert [*(line.text for line in takes[5].history), takes[5].text] == [line.split("|")[2] for line in script]
    pitch = {take.user_emotion: statistics(take)[0] for take in takes}
    assert pitch["happy"] > pitch["neutral"] > pitch["sad"]
    plot_prosody({"calls": takes}, work / "prosody.png")
    assert (work / "prosody.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("calls", "顧客|平静", r"line 1: expected speaker\|emotion\|text"),
        ("studies", "\n講師|眠い|はい", "line 2: the emotion '眠い' is none of"),
        ("studies", "講師|平静|はい", "lack one audio file for each"),
        ("jsut", "no colon", "line 1: expected an id, a colon"),
    ],
)
def test_a_malformed_script(work, tmp_path, name, text, cause):
    copy = shutil.copytree(work / "copies" / name, tmp_path / name)
    min(copy.rglob("*.txt")).write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause):
        prepare_corpus(name, [copy])


def test_no_model_learns_an_angry_voice(work, tmp_path):
    copy = shutil.copytree(work / "calls", tmp_path / "calls")
    rows = (copy / "dialogues.csv").read_text("utf-8")
    (copy / "dialogues.csv").write_text(re.sub(r",agent,\w+", ",agent,angry", rows, count=4), "utf-8")
    assert opened(work, copy).takes[0].id == opened(work, work / "calls").takes[4].id
    (copy / "dialogues.csv").write_text(rows + "a,agent,,Hello,gone\n", "utf-8")
    with pytest.raises(InputError, match="line 32: the utterance 'gone' is not in"):
        opened(work, copy)


def test_the_aligner_finds_known_durations():
    rng = np.random.default_rng(0)
    spectra = {name: rng.normal(size=80) for name in "abcd"} | dict.fromkeys("^#$", np.full(80, -2.0))
    symbols = [["^", *rng.permutation(list("abcd#")).tolist(), "$"] for _ in range(30)]
    durations = [[0 if symbol == "#" else rng.integers(5, 15) for symbol in each] for each in symbols]
    clean = [np.repeat([spectra[s] for s in each], own, axis=0) for each, own in zip(symbols, durations, strict=True)]
    mels = [mel + rng.normal(0, 0.3, mel.shape) for mel in clean]
    aligner = Aligner.fit(symbols, mels, list(spectra))
    found = np.array([aligner.durations(*pair) for pair in zip(symbols, mels, strict=True)])
    assert found.sum(1).tolist() == list(map(len, mels))
    assert np.abs(found - durations).mean() < 1


@pytest.mark.parametrize("on", [None, *CONDITIONS])
def test_only_a_condition_that_is_on_is_learnt(work, on):
    task = task_of(work, on)
    sum(task.losses(batch_of(task)).values()).backward()
    torch.optim.Adam(task.parameters(), 0.05).step()
    model, take, other = FastSpeech.restore(task.checkpoint()), task.examples.takes[1], task.examples.takes[-1]
    *earlier, last = take.history
    changed = {
        "agent_emotion": replace(take, emotion="happy" if take.emotion == "sad" else "sad"),
        "user_emotion": replace(
            take, history=[*earlier, last._replace(emotion="happy" if last.emotion == "sad" else "sad")]
        ),
        "speaker": replace(take, speaker="studies"),
        "context": replace(take, history=[other.history[-1], *take.history[1:]]),
    }

    def pitch(take):
        return model.predict(model.ids(take.symbols), inputs_of(take, model.description, task.vectors))["pitch"]

    assert [name for name, each in changed.items() if not pitch(each).equal(pitch(take))] == ([on] if on else [])


def test_the_context_encoder_works_against_the_domain_classifier(work):
    task = task_of(work, "context", adversarial=0.5)
    batch, weight = batch_of(task), task.model.conditioner.context.out.weight
    (opposed,) = torch.autograd.grad(task.losses(batch)["domain"], weight)
    guesses = task.critic(task.model.conditioner(batch)["context"])
    (helpful,) = torch.autograd.grad(torch.nn.functional.cross_entropy(guesses, batch["speaker"]), weight)
    assert helpful.any() and opposed.allclose(-0.5 * helpful, atol=1e-6)
    with pytest.raises(OptionError, match="needs two speakers"):
        task_of(work, "speaker", "context", adversarial=0.5, corpora=("calls", "calls"))


def test_generator_and_discriminators_learn_only_from_their_own_losses(work):
    data, widths = {"speech": work / "calls", "language": "en"}, {"generator": 16, "discriminators": 32}
    task = VocoderTask(VocoderSettings(data=data, model=widths, frames=4, dump=work / "dump"))
    for name, loss in task.losses(batch_of(task, 1)).items():
        task.zero_grad()
        loss.backward(retain_graph=True)
        taught = {key.partition(".")[0] for key, parameter in task.named_parameters() if parameter.grad is not None}
        assert taught == {"discriminators" if name == "discriminators" else "generator"}


def test_trained_checkpoints_speak_and_keep_their_terms(work, command, caplog, monkeypatch, documented):
    monkeypatch.setattr("dialogue.speech.sound.repitched", lambda samples, *_: samples)  # Praat's varies between runs
    Path("data").symlink_to(work)
    brief = f"data.language=en dump={work}/dump epochs=1 steps=2 batch=2 workers=0 threads=1"
    tuning = f"{brief} conditions.sentences={DEFAULT} schedule.warmup=0 optimizer.rate=0.01"
    more = {
        "out=exp/jsut": " ".join([tuning, *(f"model.{key}={value}" for key, value in TINY.items())]),
        "out=exp/tts": tuning,
        "out=exp/vocoder": f"{brief} model.generator=16 model.discriminators=32 frames=4",
    }
    for line in documented("docs/speak.md", "exp/|--tts-model").splitlines():
        words = shlex.split(re.sub('".*"', "Wait.", line))  # these stand-ins speak English
        command(*words[1:], *more.get(words[-1], "").split())
    tts, vocoder = Path("tts.safetensors"), Path("vocoder.safetensors")
    card = write_card(tts).read_text("utf-8")
    assert "**For research only.**" in card and "- CALLS is for research only" in card

    def said(emotion):
        return speak("Thank you.", "angry", ["Fix it!"], emotion=emotion, tts_model=tts, vocoder_model=vocoder)[0]

    assert np.array_equal(said("angry"), said("calm")) and not np.array_equal(said("sad"), said("calm"))
    assert "CALLS is for research only" in caplog.text
    assert "only calls, studies" in command(
        "speak", "Hi", "-o", "a.wav", "--tts-model", tts, "--speaker", "x", status=2
    )


@pytest.mark.parametrize(
    ("on", "heard", "ruled"),
    [
        ("context", "angry", True),
        ("agent_emotion", "angry", True),
        ("user_emotion", "neutral", True),
        ("user_emotion", "angry", False),
    ],
)
def test_a_checkpoint_is_calm_with_an_angry_caller(on, heard, ruled):
    conditioner = Conditioner(Conditions(**{name: name == on for name in CONDITIONS}), 2, 2)
    for name, table in conditioner.tables.items():
        table.data[labels_of("neutral", heard, 0)[name]] = 1
    voice, styles = object.__new__(TrainedVoice), []

    def say(answer, style):
        styles.append(style)
        return np.float32([0.1, -0.1]) * (3 if answer.user_emotion == "angry" else 1) * 10 ** (style.level / 20)

    voice._model, voice.say = SimpleNamespace(conditioner=conditioner), say
    assert voice.answer(Answer.choose("Hello.", "angry")).std() < 0.1
    assert styles[0] == (STYLES["calm"] if ruled else Style())


def test_ratings_and_their_mos_outlast_a_new_test(tmp_path):
    key, table, ratings = tmp_path / "key.json", tmp_path / "mos.md", tmp_path / "a.csv"
    for speech in ("first", "second", "second", "third"):
        (tmp_path / "a.wav").write_text(speech)
        write_test({"natural": tmp_path}, {"a": []}, tmp_path / "test", key)
    rows = (f"p,{clip},naturalness,4\n" for clip in json.loads(key.read_bytes()))
    ratings.write_text("listener,clip,question,score\n" + "".join(rows))
    found = opinions([ratings], key)
    assert [name for name, _ in found] == ["natural", "natural (earlier test 1)", "natural (earlier test 2)"]
    write_opinions(found, table)
    write_opinions(opinions([], key), table)
    assert table.read_text("utf-8") == render_opinions(found)


def test_the_listening_test_is_blind_and_gives_mos(tmp_path):
    systems, key = {name: tmp_path / name for name in ("natural", "ours")}, tmp_path / "key.json"
    for name, folder in systems.items():
        folder.mkdir()
        (folder / "a.wav").write_text(name)
    write_test(systems, {"a": [Line(False, "<img src=x> & co")]}, tmp_path / "test", key)
    page = (tmp_path / "test/index.html").read_text("utf-8")
    assert "&lt;img src=x&gt; &amp; co" in page and "<img" not in page and not re.search(r"\bours\b", page)
    (clip,) = (clip for clip, names in json.loads(key.read_bytes()).items() if names == ["ours"])
    assert (tmp_path / f"test/audio/{clip}.wav").read_text() == "ours"

    def rated(*rows):
        (file := tmp_path / "a.csv").write_text("\n".join(["listener;clip;question;score", *rows]))
        return opinions([file, file], key)

    found = rated(*(f"p{n};{clip};naturalness;{score}" for n, score in enumerate(["3", "4", "4,0", "5"])))
    assert found == {("ours", "naturalness"): pytest.approx((4, 3.1824 * (2 / 3) ** 0.5 / 2, 4, 4), abs=1e-3)}
    assert "no MOS" in render_opinions(rated())
    for row, cause in ((f"p;{clip};naturalness;6", "from 1 to 5"), ("p;x;similarity;3", "of another test")):
        with pytest.raises(InputError, match=f"a.csv, line 2: .*{cause}"):
            rated(row)
