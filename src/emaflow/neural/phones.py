"""Timed phones as the networks' input."""

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.transcript import Transcript
from emaflow.neural.ensemble import FRAMING, Inputs
from emaflow.text.inventory import Inventory
from emaflow.text.quinphones import CENTRE, LEFT, RIGHT

_WIDTH, _BROAD = 24, 12  # of a phone's vector, and of the part that also describes neighbours
_SIZE = 0.3  # beside the cepstra
_FADE_S = 0.1
_EDGE_FADES_S = np.array([0.03, 0.15])
_USUAL_S, _LONGEST_S = 0.09, 0.4


def phone_vectors(inventory: Inventory, base: dict[str, Singles] | None) -> dict[str, Singles]:
    """The principal components of the phones' classes and identities, so that like phones lie near.

    With `base`, they are turned so that the phones in common come closest to their vectors there.
    """
    phones = inventory.phones
    classes = [[phone in members for members in inventory.classes.values()] for phone in phones]
    table = np.hstack([np.array(classes).reshape(len(phones), -1), np.eye(len(phones))])
    table -= table.mean(axis=0)
    if base and (shared := [number for number, phone in enumerate(phones) if phone in base]):
        vectors = table @ np.linalg.lstsq(table[shared], [base[phones[number]] for number in shared])[0]
    else:
        directions, sizes, _ = np.linalg.svd(table, full_matrices=False)
        vectors = np.pad(directions * sizes, ((0, 0), (0, _WIDTH)))[:, :_WIDTH]
        vectors /= max(vectors.std(), 1e-6)
    return dict(zip(phones, vectors.astype(np.float32), strict=True))


def context_vectors(vectors: dict[str, Singles], inventory: Inventory, contexts: Ints) -> Singles:
    """The vector of each phone number. The pooled speech model and an absent neighbour get zeros."""
    table = [vectors[phone] for phone in inventory.phones] + [np.zeros(_WIDTH, np.float32)]
    return np.array(table)[contexts]


def phone_inputs(vectors: dict[str, Singles], inventory: Inventory, timed: Transcript, frames: int) -> Inputs:
    """For each frame: its phone, the neighbours as they fade, and where in the phone it lies."""
    assert timed.boundaries is not None
    phone, since, until = locate(timed.boundaries, frames)
    context = context_vectors(vectors, inventory, inventory.encode(timed)[:, [LEFT, CENTRE, RIGHT]])
    left, centre, right = context[phone].swapaxes(0, 1)
    # The length of a silence says nothing about the movements at its edges.
    speech = timed.is_speech[phone]
    length = np.where(speech[:, None], since + until, _USUAL_S).clip(FRAMING.frame_s)
    angle = np.pi * (since / length).clip(0, 1)
    progress = np.hstack([np.cos(angle), np.sin(angle)]) * speech[:, None]
    edges = [np.exp(-distance / _EDGE_FADES_S) for distance in (since, until)]
    timing = np.hstack([progress, np.log(length.clip(max=_LONGEST_S) / _USUAL_S), *edges])
    columns = [
        centre,
        centre[:, :_BROAD] * progress[:, :1],
        left[:, :_BROAD] * np.exp(-since / _FADE_S),
        right[:, :_BROAD] * np.exp(-until / _FADE_S),
        2 * timing,
    ]
    return Inputs((_SIZE * np.hstack(columns)).astype(np.float32), np.zeros(0, np.float32), speech)


def locate(boundaries: Floats, frames: int) -> tuple[Ints, Floats, Floats]:
    """Each frame's segment, and as (frames, 1) columns the seconds since its start and until its end."""
    times = np.arange(frames) * FRAMING.frame_s
    segment = np.searchsorted(boundaries[1:-1], times + 1e-9)
    since, until = times - boundaries[segment], boundaries[segment + 1] - times
    return segment, since.clip(0)[:, None], until.clip(0)[:, None]
