"""`emaflow score`."""

from argparse import Namespace

from emaflow.cli.options import given_config
from emaflow.config.documents import complete
from emaflow.config.settings import split_of
from emaflow.core.outputs import Outputs
from emaflow.corpus.settings import corpus_settings
from emaflow.corpus.survey import survey
from emaflow.evaluate.summary import format_rows
from emaflow.evaluate.tables import summary_rows
from emaflow.experiment.scoring import score_predictions
from emaflow.formats.tables import write_table
from emaflow.text.frontend import load_front_end


def main(options: Namespace) -> None:
    document = complete(given_config(options))
    inputs = [*options.config, *(path for folder in options.predictions for path in folder.rglob("*"))]
    outputs = Outputs(filter(None, [options.out]), inputs=inputs, corpus=options.corpus, force=options.force)
    corpus = survey(corpus_settings(document["corpus"]), load_front_end(document["text"]))
    rows = summary_rows(score_predictions(corpus, split_of(document), options.predictions))
    print(format_rows(rows))
    if options.out:
        with outputs, outputs.staged(options.out) as draft:
            write_table(draft, rows)
