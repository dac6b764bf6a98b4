from emaflow.jobs.features import extract_batch
from emaflow.jobs.running import job

inputs, output, wildcards = snakemake.input, snakemake.output, snakemake.wildcards
with job(snakemake.log[0]):
    extract_batch(inputs.corpus, output[0], wildcards.features, int(wildcards.batch), int(wildcards.number))
