"""Scores, tables and the report."""

CONDITIONS = [condition.name for condition in settings.conditions]


def prediction_files(condition):
    trials = plan.trials_of(condition)
    return [f"work/predictions/{trial}/{shard}-of-{SHARDS}" for trial in trials for shard in range(SHARDS)]


rule score:
    input:
        corpus="work/corpus",
        folds=lambda w: [f"work/folds/{plan.trials[trial].fold}" for trial in plan.trials_of(w.condition)],
        predicted=lambda wildcards: prediction_files(wildcards.condition),
    output:
        scores="work/scores/{condition}",
        folder=directory("predictions/{condition}"),
    log:
        "logs/score/{condition}.log",
    params:
        phone_set=PHONE_SET,
        code=CODE,
    localrule: True
    message:
        "Scoring {wildcards.condition}"
    script:
        "../../scripts/score.py"


rule summarise:
    input:
        scores=expand("work/scores/{condition}", condition=CONDITIONS),
        predictions=expand("predictions/{condition}", condition=CONDITIONS),
    output:
        "summary.tsv",
    log:
        "logs/summarise.log",
    params:
        order=CONDITIONS,
        code=CODE,
    localrule: True
    message:
        "Writing the tables"
    script:
        "../../scripts/summarise.py"


rule report:
    input:
        "summary.tsv",
        corpus="work/corpus",
        folds=expand("work/folds/{fold}", fold=plan.folds),
        scores=rules.summarise.input.scores,
        predicted=[prediction_files(condition) for condition in CONDITIONS],
    output:
        "report.html",
    log:
        "logs/report.log",
    params:
        predicted=lambda wildcards: {condition: prediction_files(condition) for condition in CONDITIONS},
        provenance=lambda wildcards: settings.provenance(),
        shards=SHARDS,
        code=CODE,
    localrule: True
    message:
        "Writing the report"
    script:
        "../../scripts/report.py"
