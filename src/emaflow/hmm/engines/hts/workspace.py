"""The private folder in which the tools run. They see only relative, made-up file names."""

import logging
import os
import shlex
import struct
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from shutil import rmtree

import numpy as np

from emaflow.core.arrays import Singles
from emaflow.core.errors import EngineError
from emaflow.features.deltas import observations
from emaflow.features.streams import Stream

logger = logging.getLogger(__name__)

# In 100 ns. The tools only count frames, so every feature set is given this period.
FRAME_PERIOD = 50_000
USER_KIND = 9
UNVOICED = -1e10
QUOTED_LINES = 12


@dataclass(frozen=True)
class Job:
    """The folder of one run of a tool."""

    binaries: Path
    folder: Path

    def write(self, name: str, lines: Iterable[str]) -> None:
        (self.folder / name).write_text("\n".join(lines) + "\n", encoding="ascii")

    def run(self, tool: str, arguments: str) -> str:
        """Return what the tool printed. Some errors leave the exit status at 0."""
        command = [str(self.binaries / tool), *arguments.split()]
        logger.info("%s", shlex.join(command))
        # HCONFIG would slip the user's own HTK settings into every tool.
        environment = {name: value for name, value in os.environ.items() if name != "HCONFIG"}
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="ascii",
            errors="replace",
        )
        output = result.stdout + result.stderr
        if result.returncode or "ERROR [" in output:
            raise failure(tool, f"failed with exit status {result.returncode}", output)
        return output

    def read(self, name: str, tool: str, output: str) -> bytes:
        """Read a file that the tool, which printed `output`, should have written."""
        path = self.folder / name
        if not path.is_file() or not path.stat().st_size:
            raise failure(tool, f"did not write its result {name!r}", output)
        return path.read_bytes()


def failure(tool: str, what: str, output: str) -> EngineError:
    words = "\n".join(output.strip().splitlines()[-QUOTED_LINES:]) or "(nothing)"
    return EngineError(
        f"{tool} {what}. Check that the temporary folder (TMPDIR) has room, or use the builtin engine. "
        f"Its last words:\n{words}"
    )


class Workspace:
    """Holds the feature files and the jobs' folders, and is removed when dropped or at exit."""

    def __init__(self, binaries: Path) -> None:
        self._binaries = binaries
        self._root = Path(tempfile.mkdtemp(prefix="emaflow-hts-")).absolute()
        weakref.finalize(self, rmtree, self._root, ignore_errors=True)
        self._features: dict[object, Path] = {}
        self._numbers = count()
        self._lock = threading.Lock()

    @contextmanager
    def job(self) -> Iterator[Job]:
        try:
            with tempfile.TemporaryDirectory(dir=self._root) as folder:
                yield Job(self._binaries, Path(folder))
        except OSError as error:
            raise EngineError(
                f"The HTS engine cannot work in {self._root}: {error}. "
                "Set TMPDIR to a writable folder whose disk has room."
            ) from error

    def features(self, statics: Mapping[str, Singles], streams: tuple[Stream, ...]) -> str:
        """A feature file, as a job names it. It is written once, and lasts as long as its arrays."""
        arrays = [statics[stream.name] for stream in streams]
        key = (streams, *map(id, arrays))
        with self._lock:
            if key not in self._features:
                path = self._root / f"f{next(self._numbers)}.htk"
                _write_features(path, observations(statics, streams), streams)
                self._features[key] = path
                for array in arrays:
                    weakref.finalize(array, _forget, self._features, key, path)
            return f"../{self._features[key].name}"

    def script(self, statics: Iterable[Mapping[str, Singles]], streams: tuple[Stream, ...]) -> list[str]:
        """The lines of a script file in which the tools know the nth recording as `rN`."""
        return [f"r{index}.htk={self.features(one, streams)}" for index, one in enumerate(statics)]


def _forget(features: dict[object, Path], key: object, path: Path) -> None:
    # By now the key may belong to newer arrays at the same addresses.
    if features.get(key) == path:
        del features[key]
    path.unlink(missing_ok=True)


def _write_features(path: Path, values: Singles, streams: Sequence[Stream]) -> None:
    multi_space = np.repeat([s.multi_space for s in streams], [s.width for s in streams])
    values[np.isnan(values) & multi_space] = UNVOICED
    header = struct.pack(">iihh", len(values), FRAME_PERIOD, 4 * values.shape[1], USER_KIND)
    path.write_bytes(header + values.astype(">f4").tobytes())
