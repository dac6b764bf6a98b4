"""`emaflow init`."""

from argparse import Namespace

from emaflow.corpus.template import config_template
from emaflow.errors import ConfigError
from emaflow.files import refuse_inside, write_text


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
