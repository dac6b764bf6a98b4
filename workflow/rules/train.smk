"""A job for each stage of HMM training, and for each network of an ensemble."""


rule train_hmms:
    input:
        needs("train_hmms"),
    output:
        WORK + "/train_hmms/{name}",
    log:
        "logs/train_hmms/{name}.log",
    threads: THREADS
    priority: 2
    resources:
        mem_mb=memory_mb(25),
        runtime=minutes(0.05 * HTS_SLOWDOWN),
    message:
        "Training HMMs: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule train_durations:
    input:
        needs("train_durations"),
    output:
        WORK + "/train_durations/{name}",
    log:
        "logs/train_durations/{name}.log",
    threads: THREADS
    priority: 1
    resources:
        mem_mb=memory_mb(10),
        runtime=minutes(0.02 * HTS_SLOWDOWN),
    message:
        "Training state durations: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule prepare_network:
    input:
        needs("prepare_network"),
    output:
        WORK + "/prepare_network/{name}",
    log:
        "logs/prepare_network/{name}.log",
    priority: 4
    resources:
        mem_mb=memory_mb(15),
        runtime=minutes(0.05),
    message:
        "Preparing to train networks: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule train_network:
    input:
        needs("train_network"),
    output:
        WORK + "/train_network/{name}",
    log:
        "logs/train_network/{name}.log",
    priority: 2
    resources:
        mem_mb=memory_mb(10),
        runtime=minutes(0.1),
    message:
        "Training a network: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule join_networks:
    input:
        needs("join_networks"),
    output:
        WORK + "/join_networks/{name}",
    log:
        "logs/join_networks/{name}.log",
    priority: 3
    resources:
        mem_mb=memory_mb(10),
        runtime=minutes(0.02),
    message:
        "Calibrating the networks: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule train_oracle:
    input:
        needs("train_oracle"),
    output:
        WORK + "/train_oracle/{name}",
    log:
        "logs/train_oracle/{name}.log",
    priority: 2
    resources:
        mem_mb=memory_mb(10),
        runtime=minutes(0.1),
    message:
        "Training the oracle's networks: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)
