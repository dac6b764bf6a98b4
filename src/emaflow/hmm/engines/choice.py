"""Which engine does the work. Engines are imported only when made, so that reading a config stays quick."""

from pathlib import Path

from emaflow.hmm.engines.hts.binaries import find_binaries, on_path
from emaflow.hmm.engines.interface import BEAM, Engine
from emaflow.hmm.model.hmms import Hmms


def resolve_engine(setting: str, bin_dir: Path | None) -> str:
    """Settle "auto", and refuse "hts" without working binaries."""
    if setting == "builtin" or (setting == "auto" and bin_dir is None and not on_path()):
        return "builtin"
    find_binaries(bin_dir)
    return "hts"


def make_engine(name: str, bin_dir: Path | None = None, hts_beam: float = BEAM, threads: int = 1) -> Engine:
    if name == "hts":
        from emaflow.hmm.engines.hts.engine import HtsEngine

        return HtsEngine(bin_dir, threads, hts_beam)
    from emaflow.hmm.engines.builtin.engine import BuiltinEngine

    return BuiltinEngine(threads)


def engine_for(hmms: Hmms, engine: Engine) -> Engine:
    """HTS cannot score state-dependent transforms, so those HMMs always go to the built-in engine."""
    return (
        make_engine("builtin", threads=engine.threads) if hmms.dependency and engine.name == "hts" else engine
    )
