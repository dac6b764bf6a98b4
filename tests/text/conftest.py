import pytest

from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.transcript import Transcript
from emaflow.text.contexts import parse_labels


@pytest.fixture(scope="session")
def labelled():
    """The text and Festival's transcript of each training sentence of the demo corpus."""
    held_out = (DEMO_CORPUS / "test.txt").read_text().split()
    pairs = []
    for line in (DEMO_CORPUS / "prompts.tsv").read_text().splitlines()[1:]:
        name, text = line.split("\t")
        if name not in held_out:
            phones, linguistic = parse_labels((DEMO_CORPUS / f"labels/{name}.lab").read_text().split()[2::3])
            pairs.append((text, Transcript(phones, linguistic=linguistic)))
    return pairs
