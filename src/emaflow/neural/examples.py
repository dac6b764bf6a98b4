"""Training utterances, held in little memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emaflow.core.arrays import Singles
from emaflow.neural.ensemble import Inputs

STATE_STEP = np.float32(1 / 16)  # well below the noise that training adds


@dataclass(frozen=True, eq=False)
class Example:
    """One training utterance.

    Attributes:
        versions: Its `packed` inputs, and then those of its copies.
        positions: (frames, channels), in mm; NaN where there is nothing to learn.
        warps: For each version, the log of the factor on the voice's frequencies.
    """

    versions: tuple[Inputs, ...]
    positions: Singles
    sentence: str
    warps: tuple[float, ...] = (0.0,)


def packed(inputs: Inputs) -> Inputs:
    """With a byte for each of the encoder's values, which are nearly all of a training set."""
    if inputs.states is None:
        return inputs
    return replace(inputs, states=np.rint(inputs.states / STATE_STEP).clip(-127, 127).astype(np.int8))


def unpacked(inputs: Inputs) -> Inputs:
    return inputs if inputs.states is None else replace(inputs, states=inputs.states * STATE_STEP)


def hold_out(examples: Sequence[Example], share: float, turn: int) -> tuple[list[int], list[int]]:
    """The numbers of the examples to train on and to hold out. Each turn holds out other sentences."""
    _, groups = np.unique([example.sentence for example in examples], return_inverse=True)
    if groups.max() < 3:  # too few to spare one
        groups = np.arange(len(examples))
    count = groups.max() + 1
    order = np.random.default_rng(0).permutation(count)
    size = max(1, round(share * count))
    held = np.isin(groups, np.roll(order, -turn * size)[:size])
    return np.flatnonzero(held if held.all() else ~held).tolist(), np.flatnonzero(held).tolist()
