"""Trains the encoder, on a GPU where there is one. A resumed run takes the very steps of an unbroken one."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from locutor.device.encoder import Encoder
from locutor.trainer.front_end import with_mean_prior
from locutor.trainer.phone.design import BANDS, DIMENSIONS, FRONT_END, LAYERS, Schedule
from locutor.trainer.phone.examples import FRAMES, GROUP_SPEAKERS, Examples
from locutor.trainer.phone.muon import Muon
from locutor.trainer.phone.network import Network
from locutor.trainer.run import CORES, Run, write_whole

CROP_FRAMES = 200
TEMPO_CHANGE = 0.15
SHORTEST_SHARE = 0.35  # Of a crop, that is pooled.
MASKS, MASK_BANDS, MASK_FRAMES = 2, 8, 16
MARGIN, CLASS_SHARPNESS, PAIR_SHARPNESS = 0.2, 30, 15
DECAY, CENTRE_DECAY, CENTRE_LENGTH = 0.1, 0.05, 0.7
WARMING_SHARE, COOLING_SHARE, MARGIN_SHARE = 0.04, 0.7, 0.3  # Of the steps.
WHITENING_GROUPS, VALIDATION_GROUPS, VALIDATIONS = 384, 200, 10
SAVING_SECONDS = 30


def learn_encoder(
    examples: Examples, validation: Examples, schedule: Schedule, run: Run, start: Encoder | None = None
) -> Encoder:
    """From `start` where it is given, which is also the result unless the validation's speakers favour the new one."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(run.seed)
    learner, trials = Learner(examples, schedule, device, start), _stacked(validation, VALIDATION_GROUPS).to(device)
    first_error = _validate(learner.network, trials, "At the start", run)
    checkpoint = run.checkpoints / "encoder.pt" if run.checkpoints else None
    done = learner.restore(checkpoint) if checkpoint and checkpoint.exists() else 0
    saved_at = time.monotonic()
    with run.progress("encoder", schedule.steps) as bar:
        bar.update(done)
        for step, (features, classes) in enumerate(batches(learner.examples, schedule, done, device), done + 1):
            loss = learner.step(features, classes, (step - 0.5) / schedule.steps)
            if step == schedule.steps or time.monotonic() - saved_at > SAVING_SECONDS:
                bar.set_postfix_str(f"loss {loss:.2f}")
                saved_at = time.monotonic()
                if checkpoint:
                    learner.save(checkpoint, step)
            if step * VALIDATIONS % schedule.steps < VALIDATIONS:
                _validate(learner.network, trials, f"After {step} steps", run)
            bar.update()
    if start and _validate(learner.network, trials, "At the end", run) >= first_error:
        return start
    return finished(learner.network.cpu(), examples, min(schedule.replayed, WHITENING_GROUPS))


@torch.no_grad()
def finished(network: Network, examples: Examples, groups: int) -> Encoder:
    network.eval()
    centred = (network.centred(group.flatten(0, 1)) for group in _stacked(examples, groups))
    network.whiten(torch.cat([network.pooled(clips, torch.ones(1, 1)) for clips in centred]))
    return network.quantized()


def _stacked(examples: Examples, groups: int) -> Tensor:
    """(groups, 2, speakers, frames, bands)"""
    return torch.stack([torch.tensor(examples[place][0]) for place in range(groups)]).float()


@torch.no_grad()
def _embeddings(network: Network, features: Tensor) -> Tensor:
    """Of whole clips, in any array of them."""
    network.eval()
    centred = network.centred(features.flatten(0, -3))
    return network.forward(centred, torch.ones_like(centred[:1, 0, :1])).view(*features.shape[:-2], -1)


def _validate(network: Network, trials: Tensor, when: str, run: Run) -> float:
    """How often a stranger's clip is closer to a clip than its own speaker's other one."""
    first, second = torch.stack([_embeddings(network, group) for group in trials]).unbind(1)
    cosines = first @ second.mT
    own = cosines.diagonal(dim1=1, dim2=2)
    closer = (cosines > own[..., None]).float().mean() + (cosines > own[:, None]).float().mean()
    error = float(closer) / 2 * own.shape[1] / max(own.shape[1] - 1, 1)
    run.say(f"{when}, the encoder prefers a stranger in {error:.2%} of the validation's pairs.")
    return error


class Learner:
    def __init__(self, examples: Examples, schedule: Schedule, device: torch.device, start: Encoder | None) -> None:
        groups = 2 * schedule.groups
        features = start.features if start else with_mean_prior(FRONT_END, examples.mean_features(groups)).features
        self.network, self.rate = Network(features, LAYERS, DIMENSIONS), schedule.rate
        if start:
            self.network.load(start, self.network.centred(_stacked(examples, groups).flatten(0, 2)))
        self.network.to(device)
        # Each class starts where the network puts it, so that a trained one is not pulled apart.
        recorded = (torch.tensor(examples.as_recorded(person)).to(device) for person in range(len(examples.people)))
        voices = functional.normalize(
            torch.stack([_embeddings(self.network, x.float()).sum(1) for x in recorded]), 2, 2
        )
        self.examples = examples.with_kin(voices[:, 0].cpu().numpy())
        self.centres = nn.Embedding(examples.classes, DIMENSIONS, _weight=voices.flatten(0, 1) * CENTRE_LENGTH)
        matrices = [values for values in self.network.parameters() if values.ndim == 2]
        vectors = [values for values in self.network.parameters() if values.ndim == 1]
        self.optimizers = (
            Muon(matrices, DECAY),
            torch.optim.AdamW(vectors, weight_decay=0, fused=True),
            torch.optim.AdamW([self.centres.weight], weight_decay=CENTRE_DECAY, fused=True),
        )
        if device.type == "cuda":
            torch.backends.cudnn.benchmark = True
            torch.set_float32_matmul_precision("high")
            self.network.compile(dynamic=False)

    def step(self, features: Tensor, classes: Tensor, progress: float) -> Tensor:
        """`features` is (clips, frames, bands). Its second half has the speakers of its first."""
        self.network.train()
        centred = _masked(self.network.centred(_cropped(features).float()))
        embeddings = self.network(centred, SHORTEST_SHARE + _uniform(features))
        margin = MARGIN * min(progress / MARGIN_SHARE, 1)
        loss = self._class_loss(embeddings, classes, margin) + _pair_loss(embeddings, classes)
        torch.autograd.backward(loss)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = self.rate * min(progress / WARMING_SHARE, 1, (1 - progress) / COOLING_SHARE)
            optimizer.step()
            optimizer.zero_grad()
        return loss.detach()

    def save(self, path: Path, steps: int) -> None:
        with write_whole(path) as file:
            torch.save((steps, [part.state_dict() for part in self._parts()]), file)

    def restore(self, path: Path) -> int:
        """Returns the steps taken."""
        steps, states = torch.load(path, map_location="cpu", weights_only=True)
        for part, state in zip(self._parts(), states, strict=True):
            part.load_state_dict(state)
        return int(steps)

    def _parts(self) -> list[Any]:
        return [self.network, self.centres, *self.optimizers]

    def _class_loss(self, embeddings: Tensor, classes: Tensor, margin: float) -> Tensor:
        """An additive-margin softmax over all speakers."""
        cosines = embeddings @ functional.normalize(self.centres.weight).T
        handicapped = cosines.scatter_add(1, classes[:, None], torch.full_like(cosines[:, :1], -margin))
        return functional.cross_entropy(CLASS_SHARPNESS * handicapped, classes)


def _pair_loss(embeddings: Tensor, classes: Tensor) -> Tensor:
    """Each clip must find its other half, among strangers who share its channel."""
    clips = torch.arange(len(classes), device=classes.device)
    partners = clips.roll(len(clips) // 2)
    also_own = (classes[:, None] == classes) & (partners[:, None] != clips)
    similarities = (PAIR_SHARPNESS * embeddings @ embeddings.T).masked_fill(also_own, -torch.inf)
    return functional.cross_entropy(similarities, partners)


def batches(examples: Examples, schedule: Schedule, done: int, device: torch.device) -> Iterator[tuple[Tensor, Tensor]]:
    def made_by(step: int) -> int:
        return schedule.groups + schedule.fresh * step

    features = torch.empty((schedule.replayed, 2, GROUP_SPEAKERS, FRAMES, BANDS), dtype=torch.int16, device=device)
    classes = torch.empty((schedule.replayed, GROUP_SPEAKERS), dtype=torch.int64, device=device)
    made = max(made_by(done) - schedule.replayed, 0)
    places = range(made, made_by(schedule.steps))
    workers = CORES - 1 if device.type == "cuda" else CORES // 4
    dataset = cast(Dataset[Any], examples)
    groups = iter(DataLoader(dataset, None, sampler=places, num_workers=workers, pin_memory=device.type == "cuda"))
    for step in range(done, schedule.steps):
        for place in range(made, made := made_by(step)):
            for store, group in zip((features, classes), next(groups), strict=True):
                store[place % schedule.replayed].copy_(group, non_blocking=True)
        torch.manual_seed(examples.seed << 32 | step)
        chosen = torch.randint(min(made, schedule.replayed), (schedule.groups,), device=device)
        yield features[chosen].transpose(0, 1).flatten(0, 2), classes[chosen].flatten().repeat(2)


def _uniform(clips: Tensor) -> Tensor:
    """From 0 to 1, as (clips, 1)."""
    return torch.rand(len(clips), 1, device=clips.device)


def _cropped(features: Tensor) -> Tensor:
    """Also at another tempo, so that the tempo does not tell a speaker from their faster copy."""
    tempo = 1 + TEMPO_CHANGE * (2 * _uniform(features) - 1)
    start = _uniform(features) * (FRAMES - tempo * CROP_FRAMES)
    frames = start + tempo * torch.arange(CROP_FRAMES, device=features.device)
    return features.gather(1, frames.long()[..., None].expand(-1, -1, BANDS))


def _masked(centred: Tensor) -> Tensor:
    def kept(length: int, widest: int) -> Tensor:
        distances = (torch.arange(length, device=centred.device) - _uniform(centred) * length).abs()
        return distances > _uniform(centred) * (widest / 2)

    for _ in range(MASKS):
        centred = centred * (kept(CROP_FRAMES, MASK_FRAMES)[:, :, None] & kept(BANDS, MASK_BANDS)[:, None])
    return centred
