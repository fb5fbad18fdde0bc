import numpy as np
from scipy.signal import lfilter

from talkbase.signal import RATE, Signal
from talkbase.transcript import Segment, Word
from tsasr.leaks import without_leaks, without_repeats

YES = [Word(" Yes.", 1.0, 1.4)], [Word(" yes", 0.9, 1.45), Word(" but", 1.5, 1.7)]


def kept(first, second):
    tracks = [Signal.of(samples[: 3 * RATE].astype(np.float32)) for samples in (first, second)]
    return [[word.text for word in words] for words in without_leaks(YES, tracks)]


def test_a_leaked_word_stays_with_the_louder_track(examples, load):
    ann = load(examples / "ann.opus")[0]
    leak = lfilter([0, 0, 0.2, 0, -0.1], [1, -0.5], ann) + np.random.default_rng(0).normal(
        0, 0.05 * ann.std(), len(ann)
    )
    assert kept(ann, leak) == [[" Yes."], [" but"]]
    assert kept(leak, ann) == [[], [" yes", " but"]]


def test_two_people_may_say_one_word_together(examples, load):
    ann, john = (load(examples / f"{name}.opus")[0] for name in ("ann", "john"))
    assert kept(ann, 0.3 * john) == [[" Yes."], [" yes", " but"]]


def test_a_segment_that_repeats_anothers_words_at_their_time_goes():
    def segment(start, text):
        words = tuple(Word(word, start + n / 4, start + (n + 1) / 4) for n, word in enumerate(text.split()))
        return Segment("a", start, words[-1].end, text, words)

    host = [segment(1, "No, I think that will be all")]
    echo, later, reply, yes = (
        segment(1.2, "No I think not."),
        segment(9, "I think"),
        segment(1, "I see"),
        segment(1, "No"),
    )
    assert without_repeats([echo, later, reply, yes], host) == [later, reply, yes]
