"""Write files for the user, by the function that has the rule's name."""

from emaflow.jobs import publishing
from emaflow.jobs.running import job

with job(snakemake.log[0]):
    run = snakemake.params.run
    getattr(publishing, snakemake.rule)(run, run.jobs[snakemake.rule][snakemake.wildcards.name])
