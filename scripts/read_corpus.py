"""Read and check the corpus, and save it for the other jobs."""

from emaflow.corpus.check import require_trainable
from emaflow.corpus.survey import survey

corpus = survey(run.settings.corpus, run.workspace.context().front_end())
require_trainable(corpus.findings)
run.workspace.save_corpus(corpus)
