from pathlib import Path

import pytest

from locutor.audio.trial_list import read_trial_list
from locutor.device.errors import AudioError

CLEAN = "1 id1/x/1.wav id1/y/1.wav\n0 id1/x/1.wav id2/x/1.wav\n0 id2/x/2.wav id1/y/1.wav\n"
NAMES = ["id1/x/1.wav", "id1/y/1.wav", "id2/x/1.wav", "id2/x/2.wav"]


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [*NAMES, "a.wav", "b c.wav", "d.wav"]:
        Path("wav", name).parent.mkdir(parents=True, exist_ok=True)
        Path("wav", name).touch()


def read(text, data=None):
    Path("trials.txt").write_text(text)
    return read_trial_list(Path("trials.txt"), data)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(" ", " \t ").replace("\n", " \r\n\r\n"),
        "key,enrol,test\n" + CLEAN.replace(" ", ",") + ",,\n",
        "".join(f"{line[2:]} {'non' * (line[0] == '0')}target\n" for line in CLEAN.splitlines()),
    ],
    ids=["voxceleb", "typed", "spreadsheet", "kaldi"],
)
def test_a_trial_list_however_it_was_saved(text):
    trials = read(text)
    assert trials.sources == [Path("wav", name) for name in NAMES]
    assert trials.pairs.tolist() == [[0, 1], [0, 2], [3, 1]]
    assert trials.targets.tolist() == [True, False, False]
    assert trials.speakers.tolist() == [0, 0, 1, 1]


def test_target_trials_show_the_speakers_where_names_do_not():
    trials = read('1 a.wav "b c.wav"\n0 a.wav d.wav\n', Path("wav"))
    assert (trials.names, trials.speakers.tolist()) == (["a.wav", "b c.wav", "d.wav"], [0, 0, 1])


def test_kaldi_trials_name_utterances():
    Path("wav/wav.scp").write_text("1 a.wav\n2 b c.wav\n3 d.wav\n")
    Path("wav/utt2spk").write_text("1 al\n2 al\n3 bo\n")
    trials = read("1 3 nontarget\n1 2 target\n", Path("wav"))
    assert [path.name for path in trials.sources] == ["a.wav", "d.wav", "b c.wav"]
    assert (trials.targets.tolist(), trials.speakers.tolist()) == ([False, True], [0, 1, 0])
    with pytest.raises(AudioError, match="line 2: the utterance 4 is not in"):
        read("1 3 nontarget\n1 4 target\n", Path("wav"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 a.wav d.wav\n", "needs trials of both kinds"),
        ("a.wav d.wav\n" + CLEAN, "line 1: is not a trial"),
        (CLEAN + "2 a.wav d.wav\n", "line 4: is not a trial"),
        (CLEAN + "1 a.wav https://example.invalid/a.wav\n", "line 4: .* is a URL"),
        (CLEAN.replace(".wav", ".m4a"), "such as id1/x/1.m4a, are not to be found"),
    ],
)
def test_a_bad_trial_list_is_explained(text, cause):
    with pytest.raises(AudioError, match=cause):
        read(text)
