"""`emaflow init`."""

import shlex
from argparse import Namespace

from emaflow.core.outputs import Outputs
from emaflow.corpus.template import config_template


def main(options: Namespace) -> None:
    if options.out is None:
        print(config_template(options.corpus), end="")
        return
    outputs = Outputs([options.out], corpus=options.corpus.expanduser(), force=options.force)
    with outputs, outputs.staged(options.out) as draft:
        draft.write_text(config_template(options.corpus), encoding="utf-8")
    print(f"Wrote {options.out}. Edit it, then run: emaflow check --config {shlex.quote(str(options.out))}")
