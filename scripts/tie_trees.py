from emaflow.jobs.running import job
from emaflow.jobs.training import tie_trees

inputs, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.log[0]):
    tie_trees(inputs.parent, inputs.trees, output[0], params.spec)
