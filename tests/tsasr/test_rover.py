import shutil
import subprocess

import numpy as np
import pytest

from talkbase.formats import read_transcripts, write_transcript
from talkbase.transcript import Alternative, Segment, Transcript, Word
from tsasr.nbest import with_alternatives
from tsasr.rover import Rover

MAJORITY = Rover(alpha=1)


def said(text, start=0.0, confidence=0.9):
    return [Word(word, start + 0.3 * i, start + 0.3 * i + 0.3, confidence) for i, word in enumerate(text.split())]


def transcript(**speakers):
    parts = (Segment(who, w[0].start, w[-1].end, " ".join(x.text for x in w), tuple(w)) for who, w in speakers.items())
    return Transcript("talk", 60.0, tuple(parts))


def texts(words):
    return " ".join(word.text for word in words)


def garbled(truth, rng):
    words = []
    for word in truth:
        fate, confidence = rng.random(), round(rng.uniform(0.2, 1), 3)
        if fate > 0.05:
            words.append(Word(word.text if fate > 0.2 else f"w{rng.integers(40)}", word.start, word.end, confidence))
        if fate > 0.95:
            words.append(Word(f"w{rng.integers(40)}", word.start + 0.1, word.end, confidence))
    return words


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs NIST's sctk")
@pytest.mark.parametrize("seed", range(40))
def test_one_best_matches_nist(seed, tmp_path):
    rng = np.random.default_rng(seed)
    truth, rover = said(" ".join(f"w{n}" for n in rng.integers(40, size=30))), Rover(rng.choice([0, 0.5, 1]), 0.6)
    systems = [garbled(truth, rng) for _ in range(rng.integers(2, 7))]
    command = ["sctk", "rover", "-m", "avgconf", "-a", str(rover.alpha), "-c", "0.6", "-o", tmp_path / "out.ctm"]
    for index, words in enumerate(systems):
        write_transcript(transcript(a=words), tmp_path / f"{index}.ctm", "ctm")
        command += ["-h", tmp_path / f"{index}.ctm", "ctm"]
    subprocess.run(command, check=True, capture_output=True)
    expected = " ".join(line.split()[4] for line in (tmp_path / "out.ctm").read_text().splitlines())
    assert texts(rover.vote(systems, [1] * len(systems))) == expected


def test_weights_and_confidences_decide():
    systems = [said("the cat sat", confidence=0.99), said("the hat sat", confidence=0.3), said("a hat", confidence=0.3)]
    assert texts(MAJORITY.vote(systems, [1, 1, 1])) == "the hat sat"
    assert texts(MAJORITY.vote(systems, [3, 1, 1])) == "the cat sat"
    assert texts(Rover(alpha=0).vote(systems, [1, 1, 1])) == "the cat sat"


def test_runners_up_vote_too():
    lists = [["i scream for it", "ice cream for it"], ["eyes dream for it", "ice cream for it"]]
    systems = [with_alternatives(said(best), [best, other], np.log([0.6, 0.4])) for best, other in lists]
    assert systems[0][0].alternatives == (Alternative("ice", pytest.approx(0.4, abs=0.002)),)
    assert texts(MAJORITY.vote(systems, [1, 1])) == "ice cream for it"


def test_a_runner_up_may_add_or_drop_words(tmp_path):
    words = with_alternatives(said("we go now"), ["we go now", "we all go", "We all go."], np.log([0.4, 0.35, 0.25]))
    write_transcript(transcript(a=words), tmp_path / "talk.json", "json")
    (segment,) = read_transcripts(tmp_path / "talk.json")["talk"].segments
    assert texts(MAJORITY.vote([segment.words], [1])) == "we all go"


def test_case_and_punctuation_neither_split_a_vote_nor_get_lost():
    systems = [said("Well, it's 3.5 now."), said("wall its 35 now"), said("well it 3.5 cow")]
    assert texts(MAJORITY.vote(systems, [1, 1, 1])) == "Well, it's 3.5 now."


def test_speakers_are_matched_by_their_words_whatever_their_labels():
    first = transcript(ann=said("good morning to ewe"), bob=said("is this on", 0.1))
    swapped = transcript(bob=said("good morning to you"), ann=said("is this on", 0.1))
    renamed = transcript(x=said("good morning to you"), y=said("is his on", 0.1), z=said("ghost", 9))
    voted = MAJORITY.combine([first, swapped, renamed], [1, 1, 1])
    assert {s.speaker: s.text for s in voted.segments} == {"ann": "good morning to you", "bob": "is this on"}


def test_words_with_no_speakers_go_to_those_of_another_system():
    nameless = Transcript("talk", 9, (Segment("1", 0, 6, "", (*said("hello there"), *said("come in", 5))),))
    voted = MAJORITY.combine([nameless, transcript(a=said("hello hair"), b=said("gum in", 5))], [2, 1])
    assert {s.speaker: s.text for s in voted.segments} == {"a": "hello there", "b": "come in"}


def test_speech_with_no_pause_is_aligned_in_parts_and_stays_whole():
    words = said(" ".join(f"w{n % 97}" for n in range(4000)))
    assert texts(MAJORITY.vote([words, words[:100] + words[101:], words], [1, 1, 1])) == texts(words)


def test_the_first_systems_only_speaker_keeps_their_name():
    ann, split = transcript(Ann=said("one two three four")), transcript(s0=said("one two three"), s1=said("four", 0.9))
    assert [(s.speaker, s.text) for s in MAJORITY.combine([ann, ann, split], [1, 1, 1]).segments] == [
        ("Ann", "one two three four")
    ]


def test_an_empty_file_is_no_recording(command, tmp_path):
    (tmp_path / "a.ctm").write_text("talk 1 0 1 hello\n")
    (tmp_path / "empty.ctm").touch()
    command("rover", "a.ctm", "empty.ctm", "-o", "out", "--formats", "ctm")
    assert [(file.name, file.read_text().split()[4]) for file in tmp_path.glob("out/*.ctm")] == [("talk.ctm", "hello")]
