import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from talkover.cli import app

REFERENCE = [("call.v1.2", 2, 8, "A"), ("call.v1.2", 10, 10, "B"), ("other", 0, 20, "A")]
HYPOTHESIS = [("call.v1.2", 0, 12, "x"), ("call.v1.2", 12, 8, "y"), ("other", 0, 20, "x")]


def rttm(turns):
    return "".join(
        f"SPEAKER {name} 1 {start} {length} <NA> <NA> {who} <NA> <NA>\n" for name, start, length, who in turns
    )


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


def score(command, ref, hyp, *options):
    return CliRunner().invoke(app, ["score", command, "--ref", str(ref), "--hyp", str(hyp), *map(str, options)])


def scores(*arguments):
    result = score(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("options", "published"),
    [
        ([], {"der": 18.99, "jer": 24.57}),
        (["--collar", 0.25], {"der": 12.53}),
        (["--collar", 0.25, "--skip-overlap"], {"der": 2.10}),
    ],
)
def test_published_figures(corpora, options, published):
    folder = corpora / "scoring"
    document = scores("der", folder / "ref.rttm", folder / "vbx.rttm", "--uem", folder / "all.uem", *options)
    assert {name: round(document[name], 2) for name in published} == published
    assert document["intervals"]["der"][0] < document["der"] < document["intervals"]["der"][1]


def test_der_as_json_and_as_a_table(write):
    files = write("ref.rttm", rttm(REFERENCE)), write("hyp.rttm", rttm(HYPOTHESIS))
    document = scores("der", *files)
    parts = [document[name] for name in ("der", "miss", "false_alarm", "confusion")]
    assert parts == pytest.approx([400 / 38, 0, 200 / 38, 200 / 38])
    assert document["recordings"]["other"]["der"] == 0
    table = score("der", *files).stdout
    assert next(line for line in table.splitlines() if line.startswith("total")).split()[1] == "10.53"
    for line in ("95 % low", "collar per side: 0 s", "overlap: scored", "scored region: the whole recording"):
        assert line in table


def test_untidy_files_and_folders_score_as_the_clean_file(write):
    clean = scores("der", write("ref.rttm", rttm(REFERENCE)), write("hyp.rttm", rttm(HYPOTHESIS)))
    header = "\ufeff;; a comment\n\nSPKR-INFO other 1 <NA> <NA> <NA> unknown A <NA> <NA>\n"
    untidy = write("untidy.rttm", (header + rttm(REFERENCE).replace(" ", "\t")).replace("\n", "\r\n"))
    write("out/call.v1.2.rttm", rttm(HYPOTHESIS[:2]))
    assert scores("der", untidy, write("out/other.rttm", rttm(HYPOTHESIS[2:])).parent) == clean


def test_dotted_ids_match_the_uem_literally(write):
    uem = write("all.uem", "call.v1.2 1 2 10\ncall 1 0 1\nother 1 0 20\n")
    document = scores("der", write("ref.rttm", rttm(REFERENCE)), write("hyp.rttm", rttm(HYPOTHESIS)), "--uem", uem)
    assert (document["der"], document["recordings"]["call.v1.2"]["counts"]["scored_seconds"]) == (0, 8)


def test_empty_files(write):
    full, empty = write("ref.rttm", rttm(REFERENCE)), write("empty.rttm", "")
    document = scores("der", full, empty)
    assert (document["miss"], list(document["recordings"])) == (100, ["call.v1.2", "other"])
    assert scores("der", empty, full)["der"] is None
    assert scores("der", empty, empty)["der"] == 0
    assert score("der", empty, full).stdout.splitlines()[2].split()[:2] == ["call.v1.2", "-"]


def test_failures_have_a_message_and_a_status(write):
    good, bad = write("ref.rttm", rttm(REFERENCE)), write("bad.rttm", rttm([*REFERENCE, ("other", "soon", 1, "A")]))
    words = write("ref.stm", "a 1 A 0 1 hello\n")
    for result, status, message in [
        (score("der", good, bad), 1, "bad.rttm"),
        (score("der", good, good.with_name("absent.rttm")), 1, "absent.rttm"),
        (score("der", good, good, "--collar", "-1"), 2, "collar"),
        (score("wer", words, good), 1, "ref.rttm"),
        (score("wer", words, words, "--normalizer", "latin"), 2, "normalizer"),
    ]:
        assert (result.exit_code, result.stdout) == (status, "")
        assert message in result.stderr


def test_wer_as_json_and_as_a_table(write):
    ref = write("ref.stm", "a 1 A 0 2 it is twenty five\na 1 B 3 4 thanks\n")
    hyp = write("hyp.stm", "a 1 x 0 2 It's 25.\na 1 x 3 4 Thanks!\n")
    document = scores("wer", ref, hyp)
    assert [document[name] for name in ("wer", "cpwer", "tcpwer", "orcwer")] == [0, 40, 40, 0]
    assert document["protocol"]["tcp_collar_per_side"] == 5
    verbatim = scores("wer", ref, hyp, "--normalizer", "none", "--metrics", "wer")
    assert (verbatim["wer"], "cpwer" in verbatim) == (100, False)
    table = score("wer", ref, hyp).stdout
    assert table.splitlines()[2].split() == ["a", "0.00", "40.00", "40.00", "0.00", "5", "0/0/0"]
    assert "normalizer: english" in table


@pytest.mark.parametrize("command", ["der", "wer"])
def test_stretches_that_the_reference_excludes_are_not_scored(write, command):
    ref = write("ref.stm", "a 1 A 0 2 hello\na 1 A 2 9 ignore_time_segment_in_scoring\n")
    document = scores(command, ref, write("hyp.stm", "a 1 x 0 2 hello\na 1 y 3 8 private matters\n"))
    assert document[command] == 0
    assert "unscored" in document["protocol"]["scored_region"]


@pytest.mark.parametrize(("command", "unused"), [("der", {"torch", "scipy", "meeteval"}), ("wer", {"torch"})])
def test_ids_stay_text_in_an_ascii_locale_and_heavy_libraries_stay_unloaded(write, command, unused):
    stm = write("ref.stm", "[bold]通話[/x]:smile: 1 Zoë 0 2 café\n")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    program = [sys.executable, "-X", "importtime", "-c", "from talkover.cli import app; app()"]
    call = [*program, "score", command, "--ref", stm, "--hyp", stm]
    result = subprocess.run(call, env=environment, capture_output=True, encoding="utf-8", check=True)
    assert result.stdout.splitlines()[2].split()[:2] == ["[bold]通話[/x]:smile:", "0.00"]
    assert not unused & {line.split()[-1] for line in result.stderr.splitlines()}
