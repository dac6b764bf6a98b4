from emaflow.hmm.engines.choice import make_engine
from emaflow.jobs.inputs import FoldFiles
from emaflow.jobs.running import job
from emaflow.jobs.testing import predict_shard

inputs, output, params, wildcards = snakemake.input, snakemake.output, snakemake.params, snakemake.wildcards
with job(snakemake.log[0]):
    files = FoldFiles(inputs.corpus, inputs.fold, inputs.features)
    engine = make_engine(*params.engine, snakemake.threads)
    predict_shard(
        files,
        inputs.model,
        inputs.stages,
        inputs.recognised,
        output[0],
        int(wildcards.shard),
        int(wildcards.number),
        engine,
    )
