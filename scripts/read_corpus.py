from emaflow.jobs.corpus import read_corpus
from emaflow.jobs.running import job

output, params = snakemake.output, snakemake.params
with job(snakemake.log[0]):
    read_corpus(output.corpus, output.front_end, params.corpus, params.text)
