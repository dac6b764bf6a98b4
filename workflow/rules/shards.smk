"""With more than one shard, a stage of HMM training is spread over these jobs instead of train_hmms."""


rule start_hmms:
    input:
        needs("start_hmms"),
    output:
        WORK + "/start_hmms/{name}",
    log:
        "logs/start_hmms/{name}.log",
    resources:
        mem_mb=memory_mb(10),
        runtime=minutes(0.02 * HTS_SLOWDOWN),
    message:
        "Starting HMMs: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule gather_tree_statistics:
    input:
        needs("gather_tree_statistics"),
    output:
        WORK + "/gather_tree_statistics/{name}",
    log:
        "logs/gather_tree_statistics/{name}.log",
    resources:
        mem_mb=memory_mb(25),
        runtime=minutes(0.01 * HTS_SLOWDOWN),
    message:
        "Gathering statistics for the trees: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule grow_trees:
    input:
        needs("grow_trees"),
    output:
        WORK + "/grow_trees/{name}",
    log:
        "logs/grow_trees/{name}.log",
    resources:
        mem_mb=memory_mb(15),
        runtime=minutes(0.02 * HTS_SLOWDOWN),
    message:
        "Growing trees: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule tie_trees:
    input:
        needs("tie_trees"),
    output:
        WORK + "/tie_trees/{name}",
    log:
        "logs/tie_trees/{name}.log",
    localrule: True
    message:
        "Tying states: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule accumulate:
    input:
        needs("accumulate"),
    output:
        WORK + "/accumulate/{name}",
    log:
        "logs/accumulate/{name}.log",
    resources:
        mem_mb=memory_mb(6),
        runtime=minutes(0.01 * HTS_SLOWDOWN),
    message:
        "Accumulating statistics: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule maximise:
    input:
        needs("maximise"),
    output:
        WORK + "/maximise/{name}",
    log:
        "logs/maximise/{name}.log",
    localrule: True
    message:
        "Re-estimating HMMs: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)
