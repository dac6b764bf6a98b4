from emaflow.hmm.engines.choice import make_engine
from emaflow.jobs.inputs import FoldFiles
from emaflow.jobs.running import job
from emaflow.jobs.training import plant_trees

inputs, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake.log[0]):
    files = FoldFiles(inputs.corpus, inputs.fold, inputs.features)
    engine = make_engine(*params.engine, snakemake.threads)
    plant_trees(files, inputs.parent, output[0], params.spec, engine)
