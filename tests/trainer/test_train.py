import shutil
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
import soundfile

from locutor.audio import RATE, find_clips
from locutor.cli.main import main
from locutor.device import Model
from locutor.trainer import paper, run
from locutor.trainer.corpus import Corpus
from locutor.trainer.train import enroll_everyone

QUICK = ["--recipe", "paper", "--effort", "quick", "--guest-rate", "100%"]


def train(data, output, *more):
    return main(["train", str(data), "-o", str(output), *QUICK, *map(str, more)])


@pytest.fixture(scope="module")
def trained(small_corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.lct"
    assert train(small_corpus, path, "--report", path.with_suffix(".html")) == 0
    return path


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_training_enrols_everyone_and_reports_all_three_searches(trained, small_corpus):
    model = Model.load(trained)
    assert list(model.names) == sorted(path.name for path in small_corpus.iterdir())
    assert model.front_end.features.count == 13
    page = trained.with_suffix(".html").read_text().lower()
    assert all(search in page for search in ("selection", "weighting", "codebook", "confusion matrix"))
    assert not list(trained.parent.glob("*.checkpoints"))


def test_validation_clips_steer_the_searches_and_are_never_enrolled(trained, small_corpus):
    usual = Model.load(trained)
    for name in usual.names:
        shutil.copytree(files("locutor.cli") / "demo_voices/test" / name, f"other/{name}")
    assert train(small_corpus, "m.lct", "--validation", "other") == 0
    model = Model.load("m.lct")
    assert model.identity != usual.identity
    assert [each.seconds for each in model.speakers] == [each.seconds for each in usual.speakers]


def test_a_seed_gives_the_same_bytes_on_any_number_of_cores(trained, small_corpus, monkeypatch):
    monkeypatch.setattr(run, "CORES", 1 + run.CORES)
    assert train(small_corpus, "same.lct") == train(small_corpus, "other.lct", "--seed", 1) == 0
    assert Path("same.lct").read_bytes() == trained.read_bytes() != Path("other.lct").read_bytes()


def test_an_interrupted_training_resumes_to_the_same_bytes(trained, small_corpus, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(paper, "design_codebook", interrupt)
        assert train(small_corpus, "m.lct") == 130
    assert not Path("m.lct").exists()
    monkeypatch.setattr(paper.LabelTask, "histograms", interrupt)  # no fitness may be measured again
    assert train(small_corpus, "m.lct", "--seed", 1) == 130
    assert "Resuming" not in capsys.readouterr().err
    assert train(small_corpus, "m.lct") == 0
    assert "Resuming" in capsys.readouterr().err
    assert Path("m.lct").read_bytes() == trained.read_bytes()


@pytest.mark.parametrize("method", ["lbg", "lvq"])
def test_the_shape_and_the_codebook_designer_can_be_chosen(small_corpus, method):
    shape = ["--features", 5, "--codewords", 48, "--codebook", method, "--no-enroll"]
    assert train(small_corpus, "m.lct", *shape) == 0
    model = Model.load("m.lct")
    assert (model.front_end.features.count, model.codebook.size, model.speakers) == (5, 48, ())


def test_a_budget_is_kept_and_its_trade_off_shown(small_corpus, capsys):
    assert train(small_corpus, "m.lct", "--max-flash", "7K", "--max-ram", "10K") == 0
    assert Path("m.lct").stat().st_size <= 7168
    assert Model.load("m.lct").ram_bytes() <= 10240
    assert "does not fit" in capsys.readouterr().err
    assert train(small_corpus, "none.lct", "--max-flash", "1K") == 1
    assert "the smallest needs" in capsys.readouterr().err


def test_nothing_is_replaced_without_force(trained, small_corpus, capsys):
    shutil.copy(trained, "home.lct")
    Path("notes.txt").write_text("mine")
    assert train(small_corpus, "home.lct") == train(small_corpus, "notes.txt") == 1
    assert "home.lct: holds a model with 4 enrolled" in capsys.readouterr().err
    assert (Path("home.lct").read_bytes(), Path("notes.txt").read_text()) == (trained.read_bytes(), "mine")
    assert train(small_corpus, "home.lct", "--force", "--no-enroll") == 0
    assert not Model.load("home.lct").speakers


def test_bad_files_and_silent_speakers_are_named_and_the_rest_trained(small_corpus, capsys):
    shutil.copytree(small_corpus, "data")
    Path("data/alice/broken.wav").write_text("not audio")
    soundfile.write("data/mute.wav", np.zeros(9 * RATE), RATE)
    assert train("data", "m.lct") == 1
    errors = capsys.readouterr().err
    assert errors.count("broken.wav") == errors.count("mute: too little speech") == 1
    assert len(Model.load("m.lct").speakers) == 4


@pytest.mark.parametrize(
    ("options", "problem"),
    [(["--features", 39], "38 features"), (["--features", 0], "1 to 64"), (["--codewords", 100], "multiple of 16")],
)
def test_impossible_options_get_one_line(small_corpus, capsys, options, problem):
    assert train(small_corpus, "m.lct", *options) == 1
    assert problem in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize(("names", "problem"), [("a", "two speakers or more"), ("ab", "too little speech")])
def test_too_little_to_search_on_gets_one_line(small_corpus, capsys, names, problem):
    Path("data").mkdir()
    for name in names:
        shutil.copy(find_clips(small_corpus)[0].path, f"data/{name}.wav")
    assert train("data", "m.lct") == 1
    assert problem in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize("search", [["--from-scratch"], ["--recipe", "paper"], ["--codewords", "32"]])
def test_a_family_is_too_few_to_learn_about_guests(small_corpus, capsys, search):
    assert main(["train", str(small_corpus), "-o", "m.lct", *search]) == 1
    assert "4 speakers cannot show what guests sound like" in capsys.readouterr().err
    assert not Path("m.lct").exists()


def test_a_family_builds_on_the_largest_built_in_model_that_fits(small_corpus, capsys):
    for name, budget in {"robust": [], "tiny": ["--max-flash", "32K"]}.items():
        assert main(["train", str(small_corpus), "-o", f"{name}.lct", *budget]) == 0
        assert f"builds on the built-in {name} model" in capsys.readouterr().err
        model = Model.load(f"{name}.lct")
        assert (model.identity, len(model.speakers)) == (Model.built_in(name).identity, 4)


@pytest.mark.parametrize(("speakers", "fails"), [(2, True), (100, False)])
def test_a_speaker_too_brief_to_enrol_fails_a_household_but_not_a_corpus(small_corpus, speakers, fails):
    clips = find_clips(small_corpus)
    for number in range(speakers - 1):
        shutil.copytree(clips[0].path.parent, f"data/{number}")
    soundfile.write("data/brief.wav", soundfile.read(clips[0].path)[0][:RATE], RATE)
    corpus, training = Corpus.find(Path("data")), run.Run()
    assert len(enroll_everyone(Model.built_in("tiny"), corpus, training).speakers) == speakers - 1
    assert (len(training.skipped), training.failed) == (1, fails)


def test_the_manuals_example_runs(small_corpus):
    Path("voices").symlink_to(small_corpus)
    manual = (Path(__file__).parents[2] / "docs/training.md").read_text("utf-8")
    exec(manual.split("```python")[1].split("```")[0], {})
    assert len(Model.load("trained.lct").speakers) == 4
