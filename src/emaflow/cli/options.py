"""What several commands make of their options."""

from argparse import Namespace
from functools import reduce
from pathlib import Path

from emaflow.config.documents import Document, complete, merged, read_document
from emaflow.core.errors import ConfigError
from emaflow.core.outputs import refuse_inside
from emaflow.core.resources import CONFIG
from emaflow.corpus.settings import CorpusSettings, corpus_settings

PAPERS = ("ling2010", "benyoussef2009")


def given_config(options: Namespace) -> Document:
    """The config files in turn, with the corpus named on the command line."""
    paths = [CONFIG / f"{path}.yaml" if str(path) in PAPERS else path for path in options.config]
    document: Document = reduce(merged, map(read_document, paths), {})
    corpus = getattr(options, "corpus", None)
    return merged(document, {"corpus": {"root": str(corpus)}}) if corpus else document


def corpus_root(document: Document) -> Path:
    section = document.get("corpus")
    if not (isinstance(section, dict) and section.get("root")):
        raise ConfigError("No corpus is named. Give its folder, or a config that sets corpus.root.")
    return Path(str(section["root"])).expanduser()


def reading_settings(options: Namespace, output: Path) -> CorpusSettings:
    """How the config, if any, says to read single files."""
    if not options.config:
        return CorpusSettings()
    settings = corpus_settings(complete(given_config(options))["corpus"])
    if settings.root:
        refuse_inside(output, settings.root)
    return settings
