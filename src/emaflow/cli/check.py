"""`emaflow check`."""

from argparse import Namespace

from cattrs import structure

from emaflow.cli.options import corpus_root, given_config
from emaflow.config.documents import complete
from emaflow.core.conditions import Split
from emaflow.core.outputs import refuse_inside
from emaflow.corpus.check import check, describe, write_findings
from emaflow.corpus.settings import corpus_settings
from emaflow.text.frontend import load_front_end


def main(options: Namespace) -> int:
    document = complete(given_config(options))
    root = corpus_root(document)
    if options.out:
        refuse_inside(options.out, root)
    settings, front_end = corpus_settings(document["corpus"]), load_front_end(document["text"])
    findings = check(settings, front_end, structure(document["split"], Split))
    print(describe(findings))
    if options.out:
        write_findings(options.out, findings)
    return any(finding.severity == "error" for finding in findings)
