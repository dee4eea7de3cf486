import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile

from locutor.audio import RATE, Segment, find_clips, load
from locutor.audio.trial_list import read_trial_list
from locutor.device.errors import AudioError, AudioWarning

pytestmark = pytest.mark.filterwarnings("ignore:.*did not use 'note'", "error:.*did not use '(?!note)")

CLIPS = [("007", "b/2.wav"), ("José", "a/1.wav"), ("José", "a/take 3.wav")]
CLEAN = "path,speaker\na/1.wav,José\nb/2.wav,007\na/take 3.wav,José\n"


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({f"corpus/{path}": "" for _, path in CLIPS})


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def found(data, *labels):
    return [
        (clip.label, clip.path.resolve().relative_to(Path("corpus").resolve()).as_posix())
        for clip in find_clips(data, *labels)
    ]


SAVED_AS = {
    "clean": CLEAN,
    "excel": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows": CLEAN.replace(",", ";").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "macintosh": CLEAN.replace("\n", "\r").replace("é", "e\u0301"),
    "excel for macintosh": CLEAN.replace("\n", "\r").encode("mac-roman"),
    "titled": "sep=,\nOur recordings,\n,\n" + CLEAN + ",\n\nTotal,\n",
    "typed": CLEAN.replace("path,speaker", "File name,Speaker ID").replace(",", " , ").replace("/", "\\"),
    "joined": CLEAN + CLEAN,
    "from the working folder": CLEAN.replace("\na/", "\ncorpus/a/").replace("\nb/", "\n./corpus/b/"),
    "quoted": ',speaker,note,path\n0,"José","two\nlines, ""and"" more",a/take 3.wav\n1,007,,b/2.wav\n2,José,,a/1.wav',
    "quoted tabs": '"path"\t"speaker"\n"a/1.wav"\t"José"\n"b/2.wav"\t"007"\n"a/take 3.wav"\t"José"\n',
    "tabs, two lines": 'note\tpath\tspeaker\n"two\nlines"\ta/1.wav\tJosé\n\tb/2.wav\t007\n\ta/take 3.wav\tJosé\n',
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_list_however_it_was_saved(way):
    write({"corpus/list.csv": SAVED_AS[way]})
    assert found("corpus/list.csv") == CLIPS


def test_a_list_gives_what_the_same_folders_give():
    write({"corpus/list.csv": "path,speaker\nb/2.wav,b\na/take 3.wav,a\na/1.wav,a\n"})
    assert found("corpus/list.csv") == found("corpus")


def test_columns_for_words_recordings_and_times():
    write({"corpus/list.csv": "path;speaker;word;session;start;end\na/1.wav;al;on;may;1,5;2\na/1.wav;bo;off;june;10;"})
    file = Path("corpus/a/1.wav")
    assert [tuple(vars(clip).values()) for clip in find_clips("corpus/list.csv")] == [
        ("al", "may", Segment(file, 1.5, 2)),
        ("bo", "june", Segment(file, 10, math.inf)),
    ]
    assert [clip.label for clip in find_clips("corpus/list.csv", "word")] == ["off", "on"]


@pytest.fixture
def meeting():
    """A minute at 8 kHz."""
    soundfile.write("m.wav", np.random.default_rng(0).uniform(-0.3, 0.3, 60 * 8000), 8000)


@pytest.mark.parametrize(
    "text",
    [
        "path,speaker,start (s),end (s)\nm.wav,al,2,12",
        "path,speaker,start_sec,end_sec\nm.wav,al,2,12",
        "path,speaker,Begin Time [ms],End Time [ms]\nm.wav,al,2000,12000",
        "path,speaker,start_sample,end_sample\nm.wav,al,16000,96000",
        "path,speaker,start,stop\nm.wav,al,0:02,00:00:12.0",
        "path,speaker,onset,offset\nm.wav,al,2,12",
        "audio_filepath,offset,duration,label\nm.wav,2,10,al",
        '{"audio_filepath": "m.wav", "offset": 2, "duration": 10.0, "label": "al", "rttm_filepath": null}\r\n\r\n',
        "ID,duration,wav,start,stop,spk_id\nm_1,60.0,m.wav,16000,96000,al",
    ],
)
def test_times_however_they_are_spelt(meeting, text):
    write({"list.csv": text})
    [clip] = find_clips("list.csv")
    samples = load(clip.path)
    assert (clip.label, len(samples)) == ("al", 10 * RATE)
    np.testing.assert_array_equal(samples, load(Segment("m.wav", 2, 12)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,speaker,von,bis\nm.wav,al,0,12", "the times of the clips may be in 'von', 'bis'"),
        ("path,speaker,start_frame,frames\nm.wav,al,9000,1200", "may be in 'start_frame'"),
        ("path,speaker,at,duration\nm.wav,al,0,12\nm.wav,al,30,5", "may be in 'at'"),
        ("path,speaker,offset\nm.wav,al,2", "has only 'offset'"),
        ("path,speaker,start,end\nm.wav,al,0,12000", "m.wav ends long before 12000 s"),
        ("path,speaker,start_sample,duration_s\nm.wav,al,0,12", "one time in samples and one that is not"),
        ('{"audio_filepath": "m.wav", "label": "al"}\n["m.wav"]', "line 2: is not one JSON object"),
        ('{"audio_filepath": "m.wav", "label": "al"}\n{"audio_filepath": "n.wav"}', "line 2: has no speaker"),
        ('{"audio_filepath": "m.wav", "text": "hello"}', "needs keys that name a path and a speaker"),
        ("file,name,label\nm.wav,al,target", "the speaker could be 'label' or 'name'"),
    ],
)
def test_a_list_that_could_give_speech_to_the_wrong_person_is_refused(meeting, text, cause):
    write({"list.csv": text})
    with pytest.raises(AudioError, match=cause):
        find_clips("list.csv")


def test_other_columns_are_named_and_left_out(meeting):
    write({"list.csv": "path,speaker,label,duration,channels,rate\nm.wav,al,target,60,1,8000"})
    with pytest.warns(AudioWarning, match="from 'speaker', and did not use 'label', 'channels', 'rate'$"):
        [clip] = find_clips("list.csv")
    assert (clip.label, clip.path) == ("al", Path("m.wav"))


@pytest.mark.parametrize("read", [find_clips, read_trial_list])
@pytest.mark.parametrize("start", [b"", b"A line of some log.\n" * 60_000], ids=["binary", "text"])
def test_a_huge_wrong_file_is_refused_unread(read, start):
    with Path("huge").open("wb") as file:
        file.write(start)
        file.truncate(3 << 30)
    tracemalloc.start()
    with pytest.raises(AudioError, match=r"^huge: (needs a header|holds no trial)" if start else "nor a list"):
        read(Path("huge"))
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < 30 << 20


def write_common_voice():
    header = "client_id\tpath\tsentence_id\tsentence\tup_votes\tdown_votes\tage\tgender\tlocale\tsegment\n"
    sentences = ['"A quotation opens,', "goes on", 'and closes."']
    rows = [f"{'ab'[n % 2] * 128}\tcv_{n}.mp3\t{n}\t{text}\t2\t0\t\t\ten\t\n" for n, text in enumerate(sentences)]
    write({"corpus/en/validated.tsv": header + "".join(rows)} | {f"corpus/en/clips/cv_{n}.mp3": "" for n in range(4)})


@pytest.mark.parametrize("data", ["corpus/en", "corpus/en/validated.tsv"])
def test_common_voice_as_it_comes(data):
    write_common_voice()
    assert found(data) == [(who * 128, f"en/clips/cv_{n}.mp3") for who, n in [("a", 0), ("a", 2), ("b", 1)]]


KALDI = {
    "corpus/data/train/wav.scp": "one a/1.wav\ntwo\tb/2.wav\r\nthree a/take 3.wav\n",
    "corpus/data/train/utt2spk": "one José\nthree José\ntwo 007\n",
}


def test_a_kaldi_directory():
    write(KALDI | {"corpus/data/train/text": "one lights on\n"})
    assert found("corpus/data/train") == found("corpus/data/train/wav.scp") == CLIPS
    assert found("corpus/data/train", "word") == [("lights on", "a/1.wav")]


def test_kaldi_segments():
    write(KALDI)
    write(
        {
            "corpus/data/train/segments": "x one 10 -1\ny one 2 3.5\nz two 0 1",
            "corpus/data/train/utt2spk": "x a\ny a\nz b",
        }
    )
    assert [
        (c.label, c.recording, c.path.file.name, c.path.start, c.path.end) for c in find_clips("corpus/data/train")
    ] == [
        ("a", "one", "1.wav", 2, 3.5),
        ("a", "one", "1.wav", 10, math.inf),
        ("b", "two", "2.wav", 0, 1),
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("wav.scp", "one a/1.wav\ntwo touch ran |", "wav.scp, line 2: is a command, which Locutor never runs"),
        ("wav.scp", "one a/1.wav\ntwo wav.ark:17", "line 2: points into a Kaldi archive"),
        ("wav.scp", "one a/1.wav\none b/2.wav", "line 2: one is there twice"),
        ("utt2spk", "one a\nfour b", "utt2spk, line 2: the utterance four is not in wav.scp"),
        ("utt2spk", "one a\ntwo b", "has no speaker for the utterance three"),
        ("utt2spk", "one one\ntwo two\nthree three", "names no speakers"),
        ("utt2spk", "one", "line 1: nothing follows one"),
        ("segments", "x one 3 2", "line 1: 3 and 2 are not a start and a later end"),
        ("segments", "x four 2 3", "line 1: should be an utterance, a recording"),
    ],
)
def test_a_bad_kaldi_directory_is_explained(name, text, cause):
    write(KALDI | {f"corpus/data/train/{name}": text})
    with pytest.raises(AudioError, match=cause):
        find_clips("corpus/data/train")
    assert not list(Path().rglob("ran"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("path,speaker\n", "lists no clips"),
        ("a/1.wav,José\n", "needs a header row that names a path and a speaker column; it begins with 'a/1.wav,José'"),
        (CLEAN + "b/4.wav,\n", "line 5: has no speaker beside b/4.wav"),
        (CLEAN + "b/4.wav,Ruiz, Ana\n", "line 5: has more cells than the header"),
        (CLEAN + 'b/4.wav,"Ana\nb/5.wav,Ana\n', "line 5: has a stray quotation mark"),
        (CLEAN + "a/1.wav,Ana\n", "line 5: gives a/1.wav to Ana, and line 2 to José"),
        (CLEAN + "https://example.invalid/a.mp3,Ana\n", "line 5: .* is a URL"),
        (CLEAN.replace(".wav", ".mp3"), "its files, such as a/1.mp3, are not to be found from"),
        (b"PK\3\4\0\0", "a workbook must be saved as CSV"),
    ],
)
def test_a_bad_list_is_explained(text, cause):
    write({"corpus/list.csv": text})
    with pytest.raises(AudioError, match=f"^corpus/list.csv.*{cause}"):
        find_clips("corpus/list.csv")


def test_a_list_never_means_standard_input():
    write({"list.csv": "path,speaker\ncorpus/a/1.wav,a\n-,b\n"})
    assert find_clips("list.csv")[1].path == Path.cwd() / "-"


@pytest.mark.parametrize(
    ("files", "data", "cause"),
    [
        ({}, "corpus", "en is a whole corpus, not a speaker: give corpus/en instead"),
        ({}, "corpus/en/clips", "does not say whose each clip is: give .*validated.tsv"),
        ({"x/takes/1.wav": "", "x/meta.csv": CLEAN}, "x", "meta.csv says whose each clip is"),
        ({"x/wav/id1/1.wav": "", "x/wav/id2/1.wav": ""}, "x", "would make a speaker of wav;"),
        ({"x/dev-clean/1/1.wav": "", "x/train-clean-100/2/1.wav": ""}, "x", "of dev-clean and of train-clean-100"),
    ],
)
def test_a_layout_that_cannot_be_meant_is_explained(files, data, cause):
    write_common_voice()
    write(files)
    with pytest.raises(AudioError, match=cause):
        find_clips(data)


@pytest.mark.parametrize("labels", [["Dev"], ["bus", "train"]])
def test_labels_may_sound_like_parts_of_a_corpus(labels):
    write({f"x/{label}/1.wav": "" for label in labels} | {"x/notes.csv": "date,weather\n"})
    assert [clip.label for clip in find_clips("x")] == labels


def test_memory_grows_no_faster_than_the_list():
    def peak(count):
        write({"corpus/list.csv": CLEAN + "".join(f"{n // 10}/{n}.wav,{n // 10}\n" for n in range(count))})
        tracemalloc.start()
        assert len(find_clips("corpus/list.csv")) == count + 3
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(0)  # imports are not counted
    assert peak(8000) / 8000 < 2 * peak(800) / 800
