"""The `paper` recipe as `locutor train` makes it, on the selection paper's task and through TFLite."""

from benchmarks.accuracy import tflite
from benchmarks.common.homes import NAMING_COLUMNS, play
from benchmarks.common.speech import labelled, read_voices
from benchmarks.common.tables import Table
from locutor.trainer.corpus import Corpus
from locutor.trainer.options import Options
from locutor.trainer.run import Run
from locutor.trainer.train import train


def run(args):
    task = args.speech / "paper"
    model = train(Corpus.find(task / "train", task / "validation"), Options("paper"), Run())
    people = range(len(model.speakers))
    trials = play(model, labelled(read_voices(task / "test")), [people, people[::2]])
    rows = [
        ["Everyone", f"{trials.ranking().error:.1f}", *trials.naming(len(people)).columns()],
        ["Every second speaker", "", *trials.naming(len(people[::2])).columns()],
    ]
    yield Table("paper", ["Enrolled", "Error", *NAMING_COLUMNS], rows)
    yield tflite.agreement({"`paper`": model}, args.speech)
