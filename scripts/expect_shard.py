from emaflow.hmm.engines.choice import make_engine
from emaflow.jobs.inputs import FoldFiles
from emaflow.jobs.running import job
from emaflow.jobs.training import expect_shard

inputs, output, params, wildcards = snakemake.input, snakemake.output, snakemake.params, snakemake.wildcards
with job(snakemake.log[0]):
    files = FoldFiles(inputs.corpus, inputs.fold, inputs.features)
    engine = make_engine(*params.engine, snakemake.threads)
    expect_shard(files, inputs.hmms, output[0], params.spec, int(wildcards.shard), params.shards, engine)
