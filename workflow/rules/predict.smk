"""A model file for each condition and fold, and its predictions for the test side."""


def parts_of(wildcards):
    trial = plan.trials[wildcards.trial]
    parts = {
        "hmms": trial.hmms and f"work/hmms/{trial.hmms}",
        "listener": trial.listener and f"work/hmms/{trial.listener}",
        "durations": trial.needs_durations and f"work/durations/{trial.hmms}",
        "network": trial.network and f"work/networks/{trial.network}",
    }
    return fold_files(trial.fold) | {name: path for name, path in parts.items() if path}


def test_files(wildcards):
    trial = plan.trials[wildcards.trial]
    listens = trial.hmms and trial.condition.input != "text"
    stages = [f"work/hmms/{name}" for name in (trial.hmms, trial.listener) if name]
    return fold_files(trial.fold, listens and trial.condition.features) | {"stages": stages}


rule assemble_model:
    input:
        unpack(parts_of),
        front_end="work/front_end",
    output:
        "models/{trial}.emaflow",
    log:
        "logs/assemble_model/{trial}.log",
    params:
        condition=lambda wildcards: plan.trials[wildcards.trial].condition,
        # Snakemake notices changes in plain values only.
        described=lambda wildcards: repr(plan.trials[wildcards.trial].condition),
        engine=settings.engine,
        code=CODE,
    localrule: True
    message:
        "Saving the model of {wildcards.trial}"
    script:
        "../../scripts/assemble_model.py"


rule predict:
    input:
        unpack(test_files),
        model="models/{trial}.emaflow",
    output:
        "work/predictions/{trial}/{shard}-of-{number}",
    log:
        "logs/predict/{trial}-{shard}-of-{number}.log",
    params:
        engine=ENGINE,
        code=CODE,
    threads: THREADS
    group:
        "predictions"
    resources:
        mem_mb=memory_mb(6),
        runtime=minutes(0.02),
    message:
        "Predicting with {wildcards.trial}"
    script:
        "../../scripts/predict.py"
