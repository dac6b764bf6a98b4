from emaflow.jobs.corpus import list_findings
from emaflow.jobs.running import job

inputs, output = snakemake.input, snakemake.output
with job(snakemake.log[0]):
    list_findings(inputs.corpus, inputs.folds, output[0])
