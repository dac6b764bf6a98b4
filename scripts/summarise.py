from emaflow.jobs.running import job
from emaflow.jobs.scoring import summarise

inputs, output = snakemake.input, snakemake.output
with job(snakemake.log[0]):
    summarise(inputs.scores, output[0])
