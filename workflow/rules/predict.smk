"""Each model's predictions for the test side of its fold."""


rule build_recogniser:
    input:
        needs("build_recogniser"),
    output:
        WORK + "/build_recogniser/{name}",
    log:
        "logs/build_recogniser/{name}.log",
    localrule: True
    priority: 1
    message:
        "Building a recogniser: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule recognise:
    input:
        needs("recognise"),
    output:
        WORK + "/recognise/{name}",
    log:
        "logs/recognise/{name}.log",
    threads: THREADS
    priority: 1
    resources:
        mem_mb=memory_mb(6),
        runtime=minutes(0.05 * HTS_SLOWDOWN),
    message:
        "Recognising phones: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule predict:
    input:
        needs("predict"),
    output:
        WORK + "/predict/{name}",
    log:
        "logs/predict/{name}.log",
    priority: 3
    group:
        "predictions"
    resources:
        mem_mb=memory_mb(6),
        runtime=minutes(0.02 * HTS_SLOWDOWN),
    message:
        "Predicting: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)
