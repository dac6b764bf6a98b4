"""`emaflow predict`."""

import sys
from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path

from emaflow.cli.batch import Utterance, list_utterances
from emaflow.core.errors import InputError
from emaflow.core.outputs import Outputs
from emaflow.core.progress import progress
from emaflow.formats.textgrid import write_textgrid
from emaflow.formats.tracks import TRACK_SUFFIXES, write_track
from emaflow.system.model import load_model
from emaflow.system.predictor import Answer, Predictor
from emaflow.system.request import Request, check_request

VIEWER_SUFFIXES = (".html", ".htm", ".gif")
_SUFFIXES = (*TRACK_SUFFIXES, *VIEWER_SUFFIXES)


def main(options: Namespace) -> int:
    for path in (options.audio, options.labels):
        if path and not path.exists():
            raise InputError(f"{path}: there is no such file or folder. Check its path.")
    many_words = bool(options.prompts or (options.labels and options.labels.is_dir()))
    is_batch = options.audio.is_dir() if options.audio else many_words
    _check_names(options, is_batch, many_words)
    predictor = Predictor(load_model(options.model), str(options.model))
    request = Request(**{field.name: getattr(options, field.name) for field in fields(Request)})
    check_request(
        replace(request, text="") if options.prompts else request, predictor.model, predictor.source
    )
    if options.textgrid and not predictor.gives_phones:
        raise InputError(
            f"{options.model}: finds no phones, so it cannot write a TextGrid. "
            "Use a both-best model with the text, or an audio-quin model."
        )
    if is_batch or many_words:
        utterances = list_utterances(options.audio, options.prompts, options.labels)
    else:
        utterances = [Utterance("", options.audio, options.text, options.labels)]
    written = _predict_all(predictor, request, utterances, options, is_batch)
    print(
        f"Wrote {written} of {len(utterances)} tracks to {options.out}"
        if is_batch
        else f"Wrote {options.out}"
    )
    return written < len(utterances)


def _check_names(options: Namespace, is_batch: bool, many_words: bool) -> None:
    out, suffix = options.out, options.out.suffix.lower()
    if not is_batch:
        if suffix not in _SUFFIXES:
            raise InputError(f"{out}: the name does not say a format. End it in {', '.join(_SUFFIXES)}.")
        if options.format not in ("csv", suffix[1:]):
            raise InputError(f"{out}: --format is for a batch. End the name in .{options.format} instead.")
    elif options.text is not None or (options.labels and not many_words):
        raise InputError(
            f"{options.audio}: is a folder, but --text and a file of --labels fit one recording. "
            "Give --prompts, or a folder for --labels."
        )
    elif isinstance(options.textgrid, Path):
        raise InputError(f"{options.textgrid}: one TextGrid cannot hold a batch. Give --textgrid alone.")
    elif not out.is_dir() and (out.exists() or suffix in _SUFFIXES):
        raise InputError(f"{out}: a batch needs a folder, not a file. Name one, and its files' --format.")


def _predict_all(
    predictor: Predictor, request: Request, utterances: list[Utterance], options: Namespace, is_batch: bool
) -> int:
    """A batch goes on past an utterance that cannot be used. Returns how many were written."""
    tracks = [
        options.out / f"{each.name}.{options.format}" if is_batch else options.out for each in utterances
    ]
    grids = [out.with_suffix(".TextGrid") if options.textgrid is True else options.textgrid for out in tracks]
    inputs = [
        options.model,
        options.prompts,
        *(path for each in utterances for path in (each.audio, each.labels)),
    ]
    written, said = 0, set[str]()
    with Outputs(filter(None, tracks + grids), inputs=inputs, force=options.force) as outputs:
        for each, out, grid in progress(
            zip(utterances, tracks, grids, strict=True), len(tracks), "Predicting"
        ):
            try:
                if each.fault:
                    raise InputError(each.fault)
                own = replace(request, text=each.text, audio=each.audio, labels=each.labels)
                answer = predictor.answer(own, options.cores)
            except InputError as error:
                if not is_batch:
                    raise
                print(f"emaflow: {_named(each, str(error))}", file=sys.stderr)
                continue
            warnings = [f"Warning: {_named(each, warning)}" for warning in answer.remarks.warnings]
            for remark in (*answer.remarks.notes, *warnings):
                if remark not in said:
                    said.add(remark)
                    print(remark, file=sys.stderr)
            with outputs.staged(out) as draft:
                _write(draft, answer, predictor, each.text or "")
            if grid and answer.alignment:
                with outputs.staged(grid) as draft:
                    write_textgrid(draft, answer.alignment)
            written += 1
    return written


def _named(utterance: Utterance, message: str) -> str:
    paths = tuple(f"{path}:" for path in (utterance.audio, utterance.labels) if path)
    return message if message.startswith(paths) or not utterance.name else f"{utterance.name}: {message}"


def _write(path: Path, answer: Answer, predictor: Predictor, text: str) -> None:
    if path.suffix.lower() not in VIEWER_SUFFIXES:
        write_track(path, answer.track, answer.samples)
        return
    from emaflow.report.viewer import write_viewer  # tracks need not pay for its imports

    write_viewer(
        path,
        {predictor.condition: answer.track},
        samples=answer.samples,
        alignment=answer.alignment,
        text=text,
        palate=None if answer.anatomy else predictor.model.palate,
        anatomy=answer.anatomy,
        title=text,
    )
