"""A large model beside sherpa-onnx with the same file, each on one core, from samples to a name."""

import tempfile
from pathlib import Path

import sherpa_onnx

from benchmarks.common.speech import labelled, read_voices
from benchmarks.common.tables import Table
from benchmarks.common.timing import on_each, race
from benchmarks.peers import to_floats
from benchmarks.peers.cam_plus_plus import CamPlusPlus
from locutor.audio import RATE
from locutor.device import Model, Recognizer
from locutor.trainer.large.measuring import with_encoder

CLIPS = {"1 s": "short", "3 s": "clean", "3 s, with 2 s of quiet on each side": "padded"}


def add_arguments(parser):
    parser.add_argument("encoder", nargs="?", type=Path, help="an ONNX file that sherpa-onnx reads; default: CAM++")


def in_sherpa(path, voices):
    extractor = sherpa_onnx.SpeakerEmbeddingExtractor(sherpa_onnx.SpeakerEmbeddingExtractorConfig(str(path), 1))
    people = sherpa_onnx.SpeakerEmbeddingManager(extractor.dim)

    def embed(clip):
        stream = extractor.create_stream()
        stream.accept_waveform(RATE, to_floats(clip))
        stream.input_finished()
        return extractor.compute(stream)

    for name, clips in voices.items():
        people.add(name, embed(clips[0]))
    return lambda clip: people.search(embed(clip), 0.5)


def in_locutor(path, voices):
    """No fitted number changes the work."""
    recognizer = Recognizer(with_encoder(Model.built_in("phone"), path))
    for name, clips in voices.items():
        recognizer.enroll(name, clips[0], force=True)
    return recognizer.identify


def run(args):
    voices, rows = dict(list(read_voices(args.speech / "home/enrol").items())[:5]), []
    with tempfile.TemporaryDirectory() as folder:
        if not (path := args.encoder):
            CamPlusPlus().write_onnx(path := Path(folder, "cam.onnx"))
        rivals = {"Locutor": in_locutor(path, voices), "sherpa-onnx": in_sherpa(path, voices)}
    for label, condition in CLIPS.items():
        clips = [clip for _, clip in labelled(read_voices(args.speech / "home" / condition))[::40]]
        ours, theirs = race({name: on_each(identify, clips) for name, identify in rivals.items()}, rounds=5).values()
        rows.append([label, *(f"{1000 * each / len(clips):.1f} ms" for each in (ours, theirs)), f"{ours / theirs:.2f}"])
    yield Table("large-speed", ["A clip of", *rivals, "Ratio"], rows)
