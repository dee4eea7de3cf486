import pytest

from locutor.audio import find_clips
from locutor.device.errors import AudioError


def test_folders_as_they_come(tmp_path):
    clips = {
        "19/198/19-198-0000.flac": ("19", "198"),
        "19/227/19-227-0000.flac": ("19", "227"),
        "Ana Mari\u0301a/take 1.WAV": ("Ana Mar\u00eda", ""),
        "bob.m4a": ("bob", ""),
        "李明/2024/may/a.opus": ("李明", "2024/may"),
    }
    litter = [".DS_Store", "README.txt", "19/198/19-198.trans.txt", "李明/._a.wav", "__MACOSX/19/a.wav"]
    for name in [*clips, *litter]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = [(clip.path, clip.label, clip.recording) for clip in find_clips(tmp_path)]
    assert found == [(tmp_path / name, *whose) for name, whose in clips.items()]


def test_links_are_followed_but_not_round_a_loop(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/a.wav").touch()
    (tmp_path / "data").mkdir()
    (tmp_path / "data/alice").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "data")
    assert [clip.path for clip in find_clips(tmp_path / "data")] == [tmp_path / "data/alice/a.wav"]


@pytest.mark.parametrize(("name", "cause"), [("", "no audio files"), ("missing", "No such file")])
def test_nothing_to_find(tmp_path, name, cause):
    with pytest.raises(AudioError, match=f"{tmp_path / name}: {cause}"):
        find_clips(tmp_path / name)
