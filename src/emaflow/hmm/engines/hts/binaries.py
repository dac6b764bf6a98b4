"""Finding the HTS binaries."""

import shutil
import subprocess
from pathlib import Path

from emaflow.core.errors import EngineError

# HMGenS comes with the HTS patch. The others are HTK's own, and say so when they are patched.
PATCHED_TOOLS = ("HRest", "HERest", "HHEd", "HVite")
TOOLS = ("HMGenS", *PATCHED_TOOLS)
REMEDY = (
    "Get HTK from https://htk.eng.cam.ac.uk and the HTS patch from https://hts.sp.nitech.ac.jp, "
    "and set hts.bin_dir to the folder of their binaries; or use the builtin engine."
)


def find_binaries(bin_dir: Path | None) -> Path:
    """Return the absolute folder that holds all the patched tools; None seeks it on PATH."""
    if bin_dir is None:
        found = [path for tool in TOOLS if (path := shutil.which(tool))]
        if not found:
            raise EngineError(f"{', '.join(TOOLS)}: not found on PATH. {REMEDY}")
        folder = Path(found[0]).parent.absolute()
        place = f"{folder} (on PATH)"
    else:
        folder = bin_dir.absolute()
        place = str(folder)
    if missing := [tool for tool in TOOLS if not shutil.which(folder / tool)]:
        raise EngineError(f"{', '.join(missing)}: not found, or not executable, in {place}. {REMEDY}")
    if unpatched := [tool for tool in PATCHED_TOOLS if b"Modified for HTS" not in _usage(folder / tool)]:
        raise EngineError(f"{', '.join(unpatched)} in {place}: built without the HTS patch. {REMEDY}")
    return folder


def on_path() -> bool:
    try:
        find_binaries(None)
    except EngineError:
        return False
    return True


def _usage(program: Path) -> bytes:
    try:
        result = subprocess.run([program], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise EngineError(f"{program}: cannot be started ({error.strerror}). {REMEDY}") from error
    if result.returncode and result.stderr:
        words = result.stderr.decode(errors="replace").strip()
        raise EngineError(f"{program}: cannot be started ({words}). {REMEDY}")
    return result.stdout
