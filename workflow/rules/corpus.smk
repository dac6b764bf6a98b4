"""From the user's files to checked recordings, folds and features."""


rule read_corpus:
    output:
        str(RUN.workspace.corpus_path),
    log:
        "logs/read_corpus.log",
    params:
        run=the_run,
    resources:
        mem_mb=memory_mb(5),
        runtime=minutes(0.02),
    message:
        "Reading and checking the corpus"
    script:
        "../../scripts/read_corpus.py"


rule split_corpus:
    input:
        needs("split_corpus"),
    output:
        WORK + "/split_corpus/{name}",
    log:
        "logs/split_corpus/{name}.log",
    params:
        run=the_run,
    priority: 5
    resources:
        mem_mb=memory_mb(8),
        runtime=minutes(0.03),
    message:
        "Dividing the corpus: {wildcards.name}"
    script:
        "../../scripts/make_step.py"


rule prepare_fold:
    input:
        needs("prepare_fold"),
    output:
        WORK + "/prepare_fold/{name}",
    log:
        "logs/prepare_fold/{name}.log",
    params:
        run=the_run,
    priority: 5
    resources:
        mem_mb=memory_mb(8),
        runtime=minutes(0.03),
    message:
        "Checking a fold and timing its phones: {wildcards.name}"
    script:
        "../../scripts/make_step.py"


rule list_findings:
    input:
        needs("list_findings"),
    output:
        WORK + "/list_findings/{name}",
    log:
        "logs/list_findings/{name}.log",
    params:
        run=the_run,
    localrule: True
    priority: 5
    message:
        "Listing what the checks found"
    script:
        "../../scripts/publish.py"


rule extract_features:
    input:
        needs("extract_features"),
    output:
        WORK + "/extract_features/{name}",
    log:
        "logs/extract_features/{name}.log",
    params:
        run=the_run,
    priority: 1
    resources:
        mem_mb=memory_mb(3),
        runtime=minutes(0.05),
    message:
        "Extracting features: {wildcards.name}"
    script:
        "../../scripts/make_step.py"


rule analyse_copies:
    input:
        needs("analyse_copies"),
    output:
        WORK + "/analyse_copies/{name}",
    log:
        "logs/analyse_copies/{name}.log",
    params:
        run=the_run,
    priority: 1
    resources:
        mem_mb=memory_mb(3),
        runtime=minutes(0.15),
    message:
        "Analysing noisy and reverberant copies: {wildcards.name}"
    script:
        "../../scripts/make_step.py"
