from emaflow.jobs.inputs import FoldFiles
from emaflow.jobs.networks import train_network
from emaflow.jobs.running import job

inputs, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.log[0]):
    files = FoldFiles(inputs.corpus, inputs.fold, inputs.features)
    train_network(files, output[0], params.condition, snakemake.threads)
