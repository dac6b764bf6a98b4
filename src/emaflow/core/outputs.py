"""The one way in which a command writes the files that a user names."""

import filecmp
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import TracebackType

from emaflow.core.errors import EmaflowError
from emaflow.core.files import atomic

# A page has this as its generator, and a picture as its comment, so that emaflow may draw them again.
MAKER = "Made by emaflow"
_REDRAWN = (".html", ".htm", ".gif")


class Outputs:
    """A batch of files that is written whole, or else refused before any file changes.

        with Outputs([target], inputs=[source], force=force) as outputs, outputs.staged(target) as draft:
            write_track(draft, track)

    Args:
        paths: Every file that may be written.
        inputs: The files read, which not even `force` replaces.
        corpus: A corpus to keep out of. Any in the default layout is noticed without this.
    """

    def __init__(
        self,
        paths: Iterable[Path],
        *,
        inputs: Iterable[Path | None] = (),
        corpus: Path | None = None,
        force: bool = False,
    ) -> None:
        read = {_identity(path) for path in inputs if path and path.exists()}
        seen: set[Path] = set()
        for path in paths:
            if path.is_dir():
                raise EmaflowError(f"{path}: is a folder. Name a file.")
            if path.exists() and not path.is_file():
                raise EmaflowError(f"{path}: is a device or a pipe. Name a file.")
            if path.exists() and _identity(path) in read:
                raise EmaflowError(f"{path}: is also an input, which would be lost. Choose another name.")
            if path.resolve() in seen:
                raise EmaflowError(f"{path}: two outputs would have this name. Give each its own.")
            seen.add(path.resolve())
            refuse_inside(path, corpus)
        self._force = force
        self._drafts: dict[Path, Path] = {}

    def __enter__(self) -> "Outputs":
        self._folder = TemporaryDirectory(prefix="emaflow-")
        return self

    @contextmanager
    def staged(self, path: Path) -> Iterator[Path]:
        """Yield a place, with the same file name, at which to write what `path` is to hold."""
        draft = Path(self._folder.name, str(len(self._drafts)), path.name)
        draft.parent.mkdir(exist_ok=True)
        try:
            yield draft
        except EmaflowError as error:
            if str(draft) not in str(error):
                raise
            raise EmaflowError(str(error).replace(str(draft), str(path))) from error
        if path.exists() and not (
            self._force or _is_redrawn(path) or filecmp.cmp(draft, path, shallow=False)
        ):
            raise EmaflowError(
                f"{path}: exists already, with other content. Nothing was written. "
                "Choose another name, or add --force to replace it."
            )
        self._drafts[path] = draft

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        with self._folder:
            for path, draft in self._drafts.items() if error is None else ():
                with atomic(path) as partial:
                    shutil.copyfile(draft, partial)


def refuse_inside(output: Path, corpus: Path | None = None) -> None:
    """Refuse a place in the given corpus or in any other of the default layout, by whatever links."""
    folders = {*output.resolve().parents, output.resolve()}
    folders |= {folder.resolve() for folder in output.absolute().parents if ".." not in output.parts}
    own = {path.resolve() for path in (corpus, *corpus.glob("*/"))} if corpus else set()
    for folder in sorted(folders):
        if folder in own or ((folder / "audio").is_dir() and (folder / "ema").is_dir()):
            raise EmaflowError(
                f"{output}: is inside the corpus ({folder}), which emaflow never writes to. "
                "Choose a place outside it."
            )


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _is_redrawn(path: Path) -> bool:
    if path.suffix.lower() not in _REDRAWN:
        return False
    with path.open("rb") as file:
        return MAKER.encode() in file.read(4096)
