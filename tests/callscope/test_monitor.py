import numpy as np
import pytest

from callscope.listening import Phrase
from callscope.models.classifier import Classifier
from callscope.monitor import Monitor
from callscope.results import Roles
from callscope.roles import greeter
from callscope.rules import Rules
from callscope.windows import Windowing
from talkbase.turns import Turn

LOGITS = {"angry": [5.0, 0, 0], "neutral": [0, 5.0, 0]}


@pytest.mark.parametrize(
    ("said", "alerts"),
    [
        ([("x", 8, "angry"), ("y", 4, "neutral")], 0),
        ([("y", 0.5, "neutral"), ("x", 8, "angry")], 0),  # the customer picks up
        ([("x", 8, "neutral"), ("y", 2, "angry")], 1),
    ],
)
def test_before_roles_are_known_whoever_greets_raises_no_alert(said, alerts):
    phrases, time = [], 0
    for speaker, seconds, emotion in said:
        phrases.append(Phrase(Turn(time, time + seconds, speaker), np.tile(LOGITS[emotion], (int(50 * seconds), 1)), 1))
        time += seconds
    monitor = Monitor(Windowing(Classifier(tuple(LOGITS), *np.zeros((4, 1))), Rules.read()))
    monitor.add(phrases)
    readings = list(monitor.read(time, Roles(), greeter([phrase.turn for phrase in phrases]), last=True))
    assert readings and sum(reading.alert is not None for reading in readings) == alerts
