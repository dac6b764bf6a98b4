"""The same work for both engines, derived from a `Sample` by arithmetic that belongs to neither."""

from dataclasses import dataclass, replace

import numpy as np

from emaflow.core.arrays import Ints
from emaflow.core.query import Recognition
from emaflow.features.deltas import observations
from emaflow.features.streams import EMA, Stream
from emaflow.hmm.engines.interface import TreeTask, Utterance
from emaflow.hmm.model.graph import END, JUNCTION, START, DecodingGraph
from emaflow.hmm.model.hmms import Gaussians, Hmms, Units
from emaflow.hmm.model.statistics import Moments
from emaflow.hmm.model.trees import Question
from emaflow.text.quinphones import CENTRE, LEFT, RIGHT

# Streams, delta windows and states.
LAYOUTS = {"ling": (("lsf", "f0", EMA), 3, 5), "benyoussef": (("lsf", EMA), 2, 3), "ema": ((EMA,), 3, 5)}


@dataclass(frozen=True, eq=False)
class Sample:
    """Timed utterances, whose units are rows of `contexts`."""

    utterances: list[Utterance]
    contexts: Ints
    questions: tuple[Question, ...]


class Work:
    """Starting models, estimated by sharing each phone's frames evenly among its states."""

    def __init__(self, sample, layout):
        names, windows, self.states = LAYOUTS[layout]
        self.utterances, self.contexts, self.questions = sample.utterances, sample.contexts, sample.questions
        first = self.utterances[0].statics
        self.streams = tuple(Stream(name, first[name].shape[1], windows, name == "f0") for name in names)
        self.paths = [Recognition(u.units, self._even_durations(u)) for u in self.utterances]
        self.frames = {
            stream.name: np.vstack([observations(u.statics, [stream]) for u in self.utterances]).astype(float)
            for stream in self.streams
        }
        self.floors = {name: 0.01 * np.nanvar(values, axis=0) for name, values in self.frames.items()}
        self.phone = _rank(self.contexts[:, CENTRE])
        # Each stream is tied in its own way, as after clustering.
        classes = {
            "lsf": self.phone,
            "f0": _rank(self.contexts[:, RIGHT] % 5),
            EMA: _rank(2 * self.phone + self.contexts[:, LEFT] % 2),
        }
        self.units = Units({name: self._leaves(classes[name]) for name in names}, self.phone)
        self.hmms = self._estimate(self.units.leaves)
        phones = np.arange(self.phone.max() + 1)
        self.phone_units = Units({name: self._leaves(phones) for name in names}, phones)
        self.phone_hmms = self._estimate({name: self._leaves(self.phone) for name in names})
        self.phone_utterances = [replace(u, units=self.phone[u.units]) for u in self.utterances]

    def even_occupancy(self):
        """The frames of each Gaussian of `phone_hmms`."""
        return self._moments(EMA, self._leaves(self.phone)).occupancy

    def tree_task(self, names, state):
        own = self._leaves(np.arange(len(self.contexts)))
        moments = [self._moments(name, own) for name in names]
        rows = slice(state, None, self.states)
        of_state = [Moments(*(None if v is None else v[rows] for v in vars(m).values())) for m in moments]
        return TreeTask(of_state, [self.floors[name] for name in names])

    def duration_task(self):
        units = np.concatenate([path.units for path in self.paths])
        durations = np.vstack([path.durations for path in self.paths]).astype(float)
        return TreeTask([_sums(durations, units, len(self.contexts), False)], [0.01 * durations.var(axis=0)])

    def network(self):
        """A bigram over the phones: direct arcs for the pairs seen, and a back-off junction for the rest."""
        phones = np.arange(len(self.phone_units))
        pairs = np.vstack([np.column_stack([u.units[:-1], u.units[1:]]) for u in self.phone_utterances])
        pairs, counts = np.unique(pairs, axis=0, return_counts=True)
        back_off, first = 2, 3
        arcs = [
            (first + a, first + b, np.log(n / counts.max())) for (a, b), n in zip(pairs, counts, strict=True)
        ]
        for node in first + phones:
            arcs += [(START, node, -1.0), (node, END, 0.0), (node, back_off, -20.0), (back_off, node, -3.0)]
        source, target, weight = map(np.array, zip(*arcs, strict=True))
        return DecodingGraph(np.concatenate([[JUNCTION] * first, phones]), source, target, weight)

    def _even_durations(self, utterance):
        edges = np.diff(utterance.boundaries)[:, None] * np.arange(self.states + 1) // self.states
        return np.diff(edges)

    def _leaves(self, classes):
        return classes[:, None] * self.states + np.arange(self.states)

    def _moments(self, name, leaves):
        rows = np.concatenate([np.repeat(leaves[p.units].ravel(), p.durations.ravel()) for p in self.paths])
        return _sums(self.frames[name], rows, leaves.max() + 1, name == "f0")

    def _estimate(self, leaves):
        gaussians = {}
        for name, values in self.frames.items():
            moments = self._moments(name, leaves[name])
            occupancy = moments.occupancy[:, None]
            # One frame's worth of the global Gaussian keeps rare leaves usable.
            frames = 1 + (occupancy if moments.voiced is None else moments.voiced)
            mean = (moments.total + np.nanmean(values, axis=0)) / frames
            variance = (moments.squares + np.nanmean(values**2, axis=0)) / frames - mean**2
            voiced = None if moments.voiced is None else np.clip(moments.voiced / occupancy, 0.05, 0.95)
            gaussians[name] = Gaussians(
                mean, np.maximum(variance, self.floors[name]), self.floors[name], voiced
            )
        stay = np.linspace(0.5, 0.8, (self.phone.max() + 1) * self.states).reshape(-1, self.states)
        return Hmms(self.streams, gaussians, stay)


def _rank(values):
    return np.unique(values, return_inverse=True)[1]


def _sums(values, rows, size, multi_space):
    def add(terms):
        result = np.zeros((size, values.shape[1]))
        np.add.at(result, rows, terms)
        return result

    present = np.nan_to_num(values)
    voiced = add(np.isfinite(values).astype(float)) if multi_space else None
    return Moments(np.bincount(rows, minlength=size).astype(float), add(present), add(present**2), voiced)
