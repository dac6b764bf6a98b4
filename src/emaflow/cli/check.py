"""`emaflow check`."""

from argparse import Namespace

from emaflow.cli.options import corpus_root, given_config
from emaflow.config.documents import complete
from emaflow.config.settings import split_of
from emaflow.core.outputs import Outputs
from emaflow.corpus.check import describe, write_findings
from emaflow.corpus.discovery import list_files
from emaflow.corpus.settings import corpus_settings
from emaflow.corpus.survey import survey
from emaflow.experiment.checking import check_corpus
from emaflow.text.frontend import load_front_end


def main(options: Namespace) -> int:
    document = complete(given_config(options))
    root, settings = corpus_root(document), corpus_settings(document["corpus"])
    tables = [options.out] if options.out else []
    inputs = [*options.config, *list_files(settings).paths()] if tables else []
    outputs = Outputs(tables, inputs=inputs, corpus=root, force=options.force)
    front_end = load_front_end(document["text"])
    findings = check_corpus(survey(settings, front_end), split_of(document), front_end)
    try:
        with outputs:
            for table in tables:
                with outputs.staged(table) as draft:
                    write_findings(draft, findings)
    finally:  # last, so that a closed pipe cannot cost the table
        print(describe(findings))
    return any(finding.severity == "error" for finding in findings)
