from emaflow.jobs.assembly import assemble_model
from emaflow.jobs.inputs import FoldFiles
from emaflow.jobs.running import job

inputs, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.log[0]):
    files = FoldFiles(inputs.corpus, inputs.fold, inputs.features)
    assemble_model(files, dict(inputs.items()), output[0], params.condition, params.engine)
