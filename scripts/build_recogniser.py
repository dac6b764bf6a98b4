from emaflow.jobs.inputs import FoldFiles
from emaflow.jobs.recognition import build_recogniser
from emaflow.jobs.running import job

inputs, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.log[0]):
    files = FoldFiles(inputs.corpus, inputs.fold, inputs.features)
    build_recogniser(files, inputs.hmms, output[0], params.grammar)
