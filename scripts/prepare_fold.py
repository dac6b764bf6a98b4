from emaflow.jobs.folds import make_fold
from emaflow.jobs.running import job

inputs, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.log[0]):
    make_fold(
        inputs.corpus,
        inputs.front_end,
        inputs.mfcc,
        output[0],
        *params.fold,
        params.phone_set,
        snakemake.threads,
    )
