"""From the user's files to checked recordings, folds and features."""


rule read_corpus:
    output:
        str(RUN.workspace.corpus_path),
    log:
        "logs/read_corpus.log",
    resources:
        mem_mb=memory_mb(5),
        runtime=minutes(0.02),
    message:
        "Reading and checking the corpus"
    run:
        in_worker("read_corpus.py", rule, wildcards, log, threads)


rule split_corpus:
    input:
        needs("split_corpus"),
    output:
        WORK + "/split_corpus/{name}",
    log:
        "logs/split_corpus/{name}.log",
    priority: 5
    resources:
        mem_mb=memory_mb(8),
        runtime=minutes(0.03),
    message:
        "Dividing the corpus: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule prepare_fold:
    input:
        needs("prepare_fold"),
    output:
        WORK + "/prepare_fold/{name}",
    log:
        "logs/prepare_fold/{name}.log",
    priority: 5
    resources:
        mem_mb=memory_mb(8),
        runtime=minutes(0.03),
    message:
        "Checking a fold and timing its phones: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule list_findings:
    input:
        needs("list_findings"),
    output:
        WORK + "/list_findings/{name}",
    log:
        "logs/list_findings/{name}.log",
    localrule: True
    priority: 5
    message:
        "Listing what the checks found"
    run:
        in_worker("publish.py", rule, wildcards, log, threads)


rule extract_features:
    input:
        needs("extract_features"),
    output:
        WORK + "/extract_features/{name}",
    log:
        "logs/extract_features/{name}.log",
    priority: 3
    resources:
        mem_mb=memory_mb(3),
        runtime=minutes(0.05),
    message:
        "Extracting features: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)


rule analyse_copies:
    input:
        needs("analyse_copies"),
    output:
        WORK + "/analyse_copies/{name}",
    log:
        "logs/analyse_copies/{name}.log",
    priority: 3
    resources:
        mem_mb=memory_mb(3),
        runtime=minutes(0.15),
    message:
        "Analysing noisy and reverberant copies: {wildcards.name}"
    run:
        in_worker("make_step.py", rule, wildcards, log, threads)
