from dataclasses import replace

import pytest

from emaflow.cli.main import main
from emaflow.core.resources import DEMO_CORPUS
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.survey import survey
from emaflow.text.frontend import FrontEnd


@pytest.fixture(scope="session")
def whole_demo():
    return survey(CorpusSettings(DEMO_CORPUS), FrontEnd())


@pytest.fixture(scope="session")
def demo(whole_demo):
    """Forty recordings, of which every tenth is tested."""
    recordings = dict(list(whole_demo.recordings.items())[:40])
    return replace(whole_demo, recordings=recordings, listed_test=tuple(recordings)[9::10])


@pytest.fixture
def emaflow(capsys):
    """Run a command, and give its status and all that it printed."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return run
