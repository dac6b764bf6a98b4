"""What several commands make of their options."""

from argparse import Namespace
from pathlib import Path

from emaflow.config.documents import Document, complete, merged, read_document
from emaflow.corpus.settings import CorpusSettings, corpus_settings
from emaflow.errors import ConfigError
from emaflow.files import refuse_inside
from emaflow.resources import CONFIG

PAPERS = ("ling2010", "benyoussef2009")


def given_config(options: Namespace) -> Document:
    """The config file, if any, with the corpus named on the command line."""
    path = options.config
    if str(path) in PAPERS:
        path = CONFIG / f"{path}.yaml"
    document = read_document(path) if path else {}
    corpus = getattr(options, "corpus", None)
    return merged(document, {"corpus": {"root": str(corpus)}}) if corpus else document


def corpus_root(document: Document) -> Path:
    section = document.get("corpus")
    if not (isinstance(section, dict) and section.get("root")):
        raise ConfigError("No corpus is named. Give its folder, or a config that sets corpus.root.")
    return Path(str(section["root"])).expanduser()


def reading_settings(options: Namespace, output: Path) -> CorpusSettings:
    """How the config, if any, says to read single files."""
    if options.config is None:
        return CorpusSettings()
    settings = corpus_settings(complete(given_config(options))["corpus"])
    if settings.root:
        refuse_inside(output, settings.root)
    return settings
