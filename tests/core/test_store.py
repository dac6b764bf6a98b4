from dataclasses import dataclass

import numpy as np
from safetensors import SafetensorError

from emaflow.core import store
from emaflow.core.arrays import Floats


@dataclass
class Record:
    scale: float
    name: str | int | None
    values: Floats


def test_no_flipped_bit_changes_a_record_unnoticed(tmp_path):
    path = tmp_path / "record"
    store.save(path, Record(1.25, 3, np.arange(4.0).reshape(2, 2)), format_version=2)
    saved, noticed = path.read_bytes(), 0
    for bit in range(8 * len(saved)):
        path.write_bytes((int.from_bytes(saved) ^ 1 << bit).to_bytes(len(saved)))
        try:
            record = store.load(path, Record)
        except (SafetensorError, KeyError, TypeError, ValueError):
            noticed += 1
        else:
            assert (record.scale, record.name, record.values.tolist()) == (1.25, 3, [[0, 1], [2, 3]])
    assert noticed > 7 * len(saved)
