import numpy as np
import pytest

from callscope.listening import Phrase
from callscope.models.classifier import Classifier
from callscope.monitor import Monitor
from callscope.results import Roles
from callscope.rules import Rules
from callscope.windows import Windowing
from talkbase.turns import Turn

LOGITS = {"angry": [5.0, 0, 0], "neutral": [0, 5.0, 0]}


@pytest.mark.parametrize(
    ("said", "alerts"),
    [
        ([("x", 8, "neutral")], 0),
        ([("x", 8, "neutral"), ("x", 12, "angry")], 1),
        ([("x", 4, "angry"), ("x", 40, "neutral"), ("y", 4, "angry")], 2),
    ],
)
def test_before_roles_are_known_anyone_raises_one_alert_for_an_outburst(said, alerts):
    assert count_alerts(said, Roles()) == alerts


@pytest.mark.parametrize(("role", "alerts"), [("customer", 1), ("agent", 0)])
def test_the_customers_labels_are_heard_together(role, alerts):
    roles = Roles(by="given", speakers={"x": "customer", "y": role})
    assert count_alerts([("x", 1.2, "angry"), ("y", 1.2, "angry")], roles) == alerts


def count_alerts(said, roles):
    phrases, time = [], 0
    for speaker, seconds, emotion in said:
        phrases.append(Phrase(Turn(time, time + seconds, speaker), np.tile(LOGITS[emotion], (int(50 * seconds), 1)), 1))
        time += seconds
    monitor = Monitor(Windowing(Classifier(tuple(LOGITS), *np.zeros((4, 1))), Rules.read()))
    monitor.add(phrases)
    return sum(reading.alert is not None for reading in monitor.read(time, roles, last=True))
