"""A job for each stage of training. With more than one shard, shards.smk makes the HMMs instead."""


def spec_of(wildcards):
    return plan.models[wildcards.model].spec


def training_files(wildcards):
    planned = plan.models[wildcards.model]
    return fold_files(planned.fold, None if planned.spec.streams == "ema" else planned.spec.features)


def parent_of(wildcards):
    parent = plan.models[wildcards.model].parent
    return f"work/hmms/{parent}" if parent else []


if SHARDS == 1:

    rule train_hmms:
        input:
            unpack(training_files),
            parent=parent_of,
        output:
            "work/hmms/{model}",
        log:
            "logs/train_hmms/{model}.log",
        params:
            spec=spec_of,
            engine=ENGINE,
            code=CODE,
        threads: THREADS
        priority: 2
        resources:
            mem_mb=memory_mb(25),
            runtime=minutes(0.05),
        message:
            "Training HMMs: {wildcards.model}"
        script:
            "../../scripts/train_hmms.py"


rule train_durations:
    input:
        unpack(training_files),
        hmms="work/hmms/{model}",
    output:
        "work/durations/{model}",
    log:
        "logs/train_durations/{model}.log",
    params:
        spec=spec_of,
        engine=ENGINE,
        code=CODE,
    threads: THREADS
    priority: 1
    resources:
        mem_mb=memory_mb(10),
        runtime=minutes(0.02),
    message:
        "Training state durations: {wildcards.model}"
    script:
        "../../scripts/train_durations.py"


rule train_network:
    input:
        unpack(lambda wildcards: fold_files(plan.networks[wildcards.model].fold)),
        base=lambda wildcards: plan.networks[wildcards.model].condition.adapt_from or [],
    output:
        "work/networks/{model}",
    log:
        "logs/train_network/{model}.log",
    params:
        condition=lambda wildcards: plan.networks[wildcards.model].condition,
        code=CODE,
    # Its members train side by side.
    threads: 2
    priority: 2
    resources:
        mem_mb=memory_mb(30),
        runtime=minutes(0.5),
    message:
        "Training networks: {wildcards.model}"
    script:
        "../../scripts/train_network.py"
