import struct

import numpy as np

from emaflow.features.streams import Stream
from emaflow.hmm.engines.hts.workspace import Workspace

STREAMS = (Stream("ema", 1, 1), Stream("f0", 1, 1, multi_space=True))


def test_a_feature_file_is_written_once_and_lasts_as_long_as_its_arrays(tmp_path):
    workspace = Workspace(tmp_path)
    statics = {"ema": np.float32([[1], [2]]), "f0": np.float32([[5], [np.nan]])}
    with workspace.job() as job:
        name = workspace.features(statics, STREAMS)
        assert struct.unpack(">iihh4f", (job.folder / name).read_bytes()) == (2, 50000, 8, 9, 1, 5, 2, -1e10)
        assert workspace.features(dict(statics), STREAMS) == name
        assert workspace.features(statics, STREAMS[:1]) != name
        statics["ema"] = statics["ema"] + 1
        assert not (job.folder / name).exists()
        new = (job.folder / workspace.features(statics, STREAMS)).read_bytes()
        assert struct.unpack(">4f", new[12:]) == (2, 5, 3, -1e10)
