from emaflow.hmm.engines.choice import make_engine
from emaflow.jobs.running import job
from emaflow.jobs.training import grow_tree

inputs, output, params, wildcards = snakemake.input, snakemake.output, snakemake.params, snakemake.wildcards
with job(snakemake.log[0]):
    engine = make_engine(*params.engine, snakemake.threads)
    grow_tree(inputs[0], int(wildcards.tree), output[0], params.spec, engine)
