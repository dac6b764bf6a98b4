"""`emaflow repair`."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from emaflow.cli.options import corpus_root, given_config
from emaflow.config.documents import complete
from emaflow.core.errors import ConfigError, EmaflowError
from emaflow.core.outputs import Outputs
from emaflow.core.parallel import available_cores
from emaflow.corpus.discovery import list_files
from emaflow.corpus.findings import some
from emaflow.corpus.settings import corpus_settings
from emaflow.features.encoder import fetch
from emaflow.formats.tables import write_table
from emaflow.formats.tracks import write_track
from emaflow.repair.losses import Losses
from emaflow.repair.repairs import COLUMNS, repairs


def main(options: Namespace) -> int:
    document = complete(given_config(options))
    root, settings = corpus_root(document), corpus_settings(document["corpus"])
    if options.out.exists() and not options.out.is_dir():
        raise EmaflowError(f"{options.out}: is a file. Name a folder for the repaired tracks.")
    listing, table = list_files(settings), options.out / "repairs.tsv"
    paths = {name: options.out / f"{name}.csv" for name in listing.ema}
    inputs = [*options.config, *listing.paths()]
    outputs = Outputs([table, *paths.values()], inputs=inputs, corpus=root, force=options.force)
    encoder, losses = _encoder(options.encoder), Losses(settings)
    rows = []
    with outputs:
        for repair in repairs(losses, encoder, options.cores or available_cores()):
            rows += repair.rows
            if repair.track:
                with outputs.staged(paths.pop(repair.id)) as draft:
                    write_track(draft, repair.track, exact=True)
        with outputs.staged(table) as draft:
            write_table(draft, rows, COLUMNS)
    print(_summary(rows, table, [path.name for path in paths.values() if path.exists()]))
    return 0


def _encoder(name: str) -> str | None:
    if name.lower() == "none":
        return None
    try:
        fetch(name)
    except ConfigError as error:
        cause = str(error).partition(" Either ")[0]  # the remedies after that are for training
        remedy = "Give --encoder a folder with its files, or use --encoder none, which needs no download."
        raise ConfigError(f"{cause} {remedy}") from error
    return name


def _summary(rows: Sequence[Mapping[str, object]], table: Path, older: list[str]) -> str:
    errors = [error for row in rows if isinstance(error := row.get("expected_error_mm"), float)]
    repaired = {row["id"] for row in rows if "not_repaired" not in row}
    refused = {f"{row['id']}: {row['not_repaired']}": None for row in rows if "not_repaired" in row}
    lines = ["No sensor is lost, displaced or detached."] * (not rows)
    if errors:
        span = " to ".join(dict.fromkeys(f"{error:.2f}" for error in (min(errors), max(errors))))
        lines.append(
            f"Repairs: {len(errors)}, in {len(repaired)} of the recordings. Expected errors: {span} mm."
        )
    if refused:
        lines += [f"Not repaired ({len(refused)}); `emaflow check` gives remedies:"]
        lines += [f"  {line}" for line in list(refused)[:10]]
    if older:
        lines.append(f"Not from this repair, and left as they were: {some(older)}")
    return "\n".join([*lines, f"Table: {table}"])
