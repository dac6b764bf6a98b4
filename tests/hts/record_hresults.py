"""Record HResults's counts for seeded pairs of phone strings.

HTS_BIN=FOLDER python tests/hts/record_hresults.py
"""

import json
import os
import random
import re
import tempfile
from pathlib import Path

from emaflow.hmm.engines.hts.workspace import Job

CASES = Path(__file__).parents[1] / "evaluate" / "hresults_cases.json"
PHONES = "abcde"


def hresults(references, hypotheses):
    """Hits, deletions, substitutions and insertions of each pair."""
    with tempfile.TemporaryDirectory() as folder:
        job = Job(Path(os.environ["HTS_BIN"]).absolute(), Path(folder))
        job.write("phones", PHONES)
        for reference, hypothesis in zip(references, hypotheses, strict=True):
            job.write("pair.lab", reference)
            job.write("pair.rec", hypothesis)
            output = job.run("HResults", "phones pair.rec")
            counts = re.search(r"WORD:.*H=(\d+), D=(\d+), S=(\d+), I=(\d+)", output).groups()
            yield dict(
                zip(("hits", "deletions", "substitutions", "insertions"), map(int, counts), strict=True)
            )


def draw_pair(rng):
    """Small alphabets make ties between alignments common."""
    alphabet = PHONES[: rng.randint(2, len(PHONES))]
    longest = rng.choice([3, 8, 16, 30])
    return [rng.choices(alphabet, k=rng.randint(1, longest)) for _ in range(2)]


if __name__ == "__main__":
    rng = random.Random(0)
    references, hypotheses = zip(*(draw_pair(rng) for _ in range(200)), strict=True)
    rows = zip(references, hypotheses, hresults(references, hypotheses), strict=True)
    cases = [json.dumps({"reference": r, "hypothesis": h, **counts}) for r, h, counts in rows]
    CASES.write_text("[\n" + ",\n".join(cases) + "\n]\n")
