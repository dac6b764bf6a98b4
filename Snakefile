"""emaflow: corpus -> features and labels -> models -> trajectories -> scores -> report."""

from snakemake.utils import min_version

min_version("9.0")


include: "workflow/rules/setup.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/shards.smk"
include: "workflow/rules/predict.smk"
include: "workflow/rules/evaluate.smk"


rule all:
    default_target: True
    localrule: True
    input:
        [str(RUN.path(publication)) for publication in RUN.publications],
