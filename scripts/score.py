from emaflow.jobs.running import job
from emaflow.jobs.scoring import score

inputs, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.log[0]):
    score(inputs.corpus, inputs.folds, inputs.predicted, output.scores, output.folder, params.phone_set)
