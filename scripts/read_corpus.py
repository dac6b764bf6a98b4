"""Read and check the corpus, and save it for the other jobs."""

from emaflow.jobs.running import job

with job(snakemake.log[0]):
    snakemake.params.run.workspace.read_corpus()
