"""A model file for each condition and fold, and its predictions for the test side."""


def parts_of(wildcards):
    trial = plan.trials[wildcards.trial]
    parts = {
        "hmms": trial.hmms and f"work/hmms/{trial.hmms}",
        "aligner": trial.condition.input == "both" and trial.listener and f"work/hmms/{trial.listener}",
        "recogniser": trial.recogniser and f"work/recognisers/{trial.recogniser}",
        "durations": trial.needs_durations and f"work/durations/{trial.hmms}",
        "network": trial.network and f"work/networks/{trial.network}",
    }
    return fold_files(trial.fold) | {name: path for name, path in parts.items() if path}


def test_files(wildcards):
    trial = plan.trials[wildcards.trial]
    listens = trial.hmms and trial.condition.input != "text"
    stages = [f"work/hmms/{name}" for name in (trial.hmms, trial.listener) if name]
    recognised = f"work/recognised/{trial.recogniser}/{wildcards.shard}-of-{wildcards.number}"
    files = fold_files(trial.fold, listens and trial.condition.features)
    return files | {"stages": stages, "recognised": recognised if trial.recogniser else []}


def recogniser_files(wildcards, features=False):
    hmms = plan.recognisers[wildcards.model].hmms
    planned = plan.models[hmms]
    return fold_files(planned.fold, features and planned.spec.features) | {"hmms": f"work/hmms/{hmms}"}


rule build_recogniser:
    input:
        unpack(recogniser_files),
    output:
        "work/recognisers/{model}",
    log:
        "logs/build_recogniser/{model}.log",
    params:
        grammar=lambda wildcards: plan.recognisers[wildcards.model].grammar,
        code=CODE,
    localrule: True
    priority: 1
    message:
        "Building a recogniser: {wildcards.model}"
    script:
        "../../scripts/build_recogniser.py"


rule recognise:
    input:
        unpack(lambda wildcards: recogniser_files(wildcards, features=True)),
        recogniser="work/recognisers/{model}",
    output:
        "work/recognised/{model}/{shard}-of-{number}",
    log:
        "logs/recognise/{model}-{shard}-of-{number}.log",
    params:
        beam=lambda wildcards: plan.recognisers[wildcards.model].grammar.beam,
        engine=ENGINE,
        code=CODE,
    threads: THREADS
    priority: 1
    resources:
        mem_mb=memory_mb(6),
        runtime=minutes(0.05),
    message:
        "Recognising phones: {wildcards.model}"
    script:
        "../../scripts/recognise.py"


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
