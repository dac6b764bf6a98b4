from emaflow.jobs.running import job
from emaflow.jobs.training import merge_shards

inputs, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.log[0]):
    merge_shards(inputs.hmms, inputs.shards, output[0], params.spec)
