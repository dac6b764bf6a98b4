"""`emaflow init`."""

from argparse import Namespace

from emaflow.core.errors import ConfigError
from emaflow.core.files import write_text
from emaflow.core.outputs import refuse_inside
from emaflow.corpus.template import config_template


def main(options: Namespace) -> None:
    text = config_template(options.corpus)
    if options.out is None:
        print(text, end="")
        return
    refuse_inside(options.out, options.corpus)
    if options.out.exists():
        raise ConfigError(f"{options.out}: exists already. Remove it, or choose another name.")
    write_text(options.out, text)
    print(f"Wrote {options.out}. Edit it, then run: emaflow check --config {options.out}")
