"""Load what a step of the experiment takes, call it, and save its result."""

from emaflow.jobs.running import job

with job(snakemake.log[0]):
    run = snakemake.params.run
    run.workspace.make(run.jobs[snakemake.rule][snakemake.wildcards.name], snakemake.threads)
