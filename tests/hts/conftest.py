import pytest

from emaflow.hmm.engines.hts.binaries import TOOLS


@pytest.fixture
def idle_binaries(tmp_path):
    """Programs that pass for HTS, do nothing and exit 0."""
    folder = tmp_path / "idle bin"
    folder.mkdir()
    for tool in TOOLS:
        (folder / tool).write_text("#!/bin/sh\necho Modified for HTS\n")
        (folder / tool).chmod(0o755)
    return folder
