"""`emaflow convert`."""

from argparse import Namespace

from emaflow.cli.options import reading_settings
from emaflow.corpus.tracks import convert


def main(options: Namespace) -> None:
    convert(options.source, options.target, reading_settings(options, options.target))
