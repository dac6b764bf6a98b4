from emaflow.hmm.engines.choice import make_engine
from emaflow.jobs.inputs import FoldFiles
from emaflow.jobs.recognition import recognise_shard
from emaflow.jobs.running import job

inputs, output, params, wildcards = snakemake.input, snakemake.output, snakemake.params, snakemake.wildcards
with job(snakemake.log[0]):
    files = FoldFiles(inputs.corpus, inputs.fold, inputs.features)
    engine = make_engine(*params.engine, snakemake.threads)
    recognise_shard(
        files, inputs.recogniser, output[0], params.beam, int(wildcards.shard), int(wildcards.number), engine
    )
