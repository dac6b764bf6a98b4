from emaflow.jobs.reporting import report
from emaflow.jobs.running import job

inputs, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.log[0]):
    report(
        inputs.corpus,
        inputs.folds,
        inputs.scores,
        params.predicted,
        output[0],
        params.shards,
        params.provenance,
    )
