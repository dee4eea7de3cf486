"""Several programs change one file at random. No change may land on a voice for which it was not meant."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pytest

from locutor.device import EnrolmentError, Model, ModelError, Recognizer

NAMES = ["ann", "ben", "cy", "di"]


@dataclass(frozen=True)
class Person:
    """What a program believes of someone. A record's length tells which clips it holds."""

    name: str
    clips: tuple[int, ...]


@dataclass
class Program:
    homes: list[Recognizer]  # One for each runtime, each with its own file.
    origin: dict[int, Person]
    people: dict[int, Person] = field(default_factory=dict)


def merged(origin, ours, theirs):
    """The one outcome of a save that is right, by each person's number."""
    people = {key: person for key, person in theirs.items() if key in ours or key not in origin}
    for key, person in ours.items():
        if key not in origin:
            people[key] = person
        elif person != (was := origin[key]):
            found = theirs[key]  # It must not bring back someone who is gone.
            clips = found.clips if person.clips == was.clips else person.clips
            if was.clips not in (person.clips, found.clips) and person.clips != found.clips:
                assert person.clips[: len(was.clips)] == was.clips
                clips = found.clips + person.clips[len(was.clips) :]
            people[key] = Person(found.name if person.name == was.name else person.name, clips)
    return people


@pytest.mark.parametrize("seed", range(3))
def test_no_change_lands_on_a_voice_that_was_not_meant(voices, tmp_path, seed):
    chance, speech = random.Random(seed), np.concatenate(voices["alice"])
    paths = {runtime: tmp_path / f"{runtime}.lct" for runtime in ("c", "numpy")}
    on_disk, outcomes = {}, Counter()

    def start():
        homes = [Recognizer.open(path, runtime, base="tiny") for runtime, path in paths.items()]
        return Program(homes, on_disk, dict(on_disk))

    def change(program, step):
        name, new_name = chance.sample(NAMES, 2)
        key = next((key for key, person in program.people.items() if person.name == name), step)
        clips = program.people.get(key, Person(name, ())).clips
        call = chance.choice(["enroll", "enroll", "rename", "remove", "undo"]) if clips else "enroll"
        if not clips and any(name in other.homes[0].speakers for other in programs) + (name in names_on_disk()):
            return  # Two newcomers of one name are joined or refused by their voices, which this cannot foresee.
        clip = (speech[1000 * step :][: 16000 + 160 * step] * chance.uniform(0.5, 0.9)).astype(np.int16)
        for home in program.homes:
            frames = home.find(name).frames if clips else 0
            if call == "enroll":
                home.enroll(name, clip, force=True)
            else:
                getattr(home, call)(name, *[new_name] * (call == "rename"))
        if call == "enroll":
            program.people[key] = Person(name, (*clips, home.find(name).frames - frames))
        elif call == "rename":
            program.people[key] = Person(new_name, clips)
        elif call == "undo" and clips[1:]:
            program.people[key] = Person(name, clips[:-1])
        else:
            del program.people[key]

    def names_on_disk():
        return [person.name for person in on_disk.values()]

    programs = [start() for _ in range(3)]
    for step in range(250):
        program = programs[which := chance.randrange(3)]
        if chance.random() < 0.65:
            with suppress(EnrolmentError):
                change(program, step)
            continue
        saved = []
        for home in program.homes:
            with suppress(ModelError):
                saved.append(home.save())
        outcomes[len(saved), program.origin == on_disk] += 1
        if saved:
            program.origin = on_disk = merged(program.origin, program.people, on_disk)
            program.people = dict(on_disk)
        else:
            programs[which] = start()
        assert paths["c"].read_bytes() == paths["numpy"].read_bytes()
        found = {speaker.name: speaker.frames for speaker in Model.load(paths["c"]).speakers}
        assert found == {person.name: sum(person.clips) for person in on_disk.values()}
        assert len(found) == len(on_disk)
    assert outcomes.keys() == {(2, True), (2, False), (0, False)}
