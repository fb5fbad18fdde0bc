import pytest

from callscope.roles import Clues
from talkbase.transcript import Segment
from talkbase.turns import Turn


def talk(text):
    """Each letter is a turn of 3 s, a capital one of 0.8 s, and a dash is a pause of 6 s."""
    turns, time = [], 0.0
    for letter in text:
        seconds = 6 if letter == "-" else 0.8 if letter.isupper() else 3
        turns += [] if letter == "-" else [Turn(time, time + seconds, letter.lower())]
        time += seconds + 0.5
    return turns


def found(text, said=(), **clues):
    segments = [Segment(speaker, 0, 1, words) for speaker, words in dict(said).items()]
    roles = Clues(talk(text), segments=segments, **clues).roles()
    return roles.by, {speaker: role[0] for speaker, role in roles.speakers.items()}


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("xyxyx", "ac"),
        ("Yxyxx", "ac"),  # the customer picks up
        ("xyxyx-zyzyz", "aca"),  # a transfer
        ("xyxyxzxz", "acc"),  # the customer's voice changes
        ("xyxyzx", "acc"),  # within a turn
        ("xyxyz", "acc"),  # and nobody has answered yet
        ("xyxzy", "aca"),  # the agent hands over
        ("xyxyx-z", "aca"),  # after a hold
        ("zzxyxyx", "acr"),
        ("xyxyx-z-z-xyx", "acr"),
    ],
)
def test_from_turn_taking(text, roles):
    assert found(text) == ("turn-taking", dict(zip("xyz", roles, strict=False)))


@pytest.mark.parametrize("text", ["", "xxx", "xy", "xyzxzyxyzyzx", "XYXY"])
def test_no_roles_without_a_call(text):
    assert found(text) == (None, {})


def test_surer_clues_overrule():
    greeting, sides = {"y": "Good morning, how can I help?", "x": "I need a card"}, {"x": 0, "y": 1}
    assert found("xyxy", greeting) == ("words", {"x": "c", "y": "a"})
    assert found("xyxy", greeting, enrolled=["x"]) == ("voice", {"x": "a", "y": "c"})
    assert found("xyxy", enrolled=["x"], sides=sides, agent_side=1) == ("channel", {"x": "c", "y": "a"})
    assert found("xyxy", sides=sides, agent_side=1, given={"x": "agent", "y": "customer"}) == (
        "given",
        {"x": "a", "y": "c"},
    )


def test_labels_that_are_roles():
    turns = [Turn(0, 3, "Caller"), Turn(4, 6, "agent 2"), Turn(7, 9, "IVR")]
    assert Clues(turns).roles().speakers == {"Caller": "customer", "agent 2": "agent", "IVR": "recording"}


def test_a_menu_that_is_answered_is_known_by_its_words():
    said = {"z": "Your call is important to us. For cards, press one. To hear this again, press two."}
    assert found("zYzYxyxyx", said | {"x": "Thanks for holding."}) == ("words", {"x": "a", "y": "c", "z": "r"})


def test_on_its_own_channel_a_first_agent_is_no_prompt():
    assert found("xyzyzy", sides={"x": 0, "y": 1, "z": 0})[1] == {"x": "a", "y": "c", "z": "a"}
