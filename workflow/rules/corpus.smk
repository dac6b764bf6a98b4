"""From the user's files to checked recordings, features and folds."""


rule read_corpus:
    input:
        lexicon=settings.document["text"]["lexicon"] or [],
    output:
        corpus="work/corpus",
        front_end="work/front_end",
    log:
        "logs/read_corpus.log",
    params:
        corpus=settings.document["corpus"],
        text=settings.document["text"],
        files=settings.corpus_files.digest,
        code=CODE,
    resources:
        mem_mb=memory_mb(5),
        runtime=minutes(0.01),
    message:
        "Reading and checking the corpus"
    script:
        "../../scripts/read_corpus.py"


rule extract_features:
    input:
        corpus="work/corpus",
    output:
        "work/features/{features}/{batch}-of-{number}",
    log:
        "logs/extract_features/{features}-{batch}-of-{number}.log",
    params:
        code=CODE,
    resources:
        mem_mb=memory_mb(3),
        runtime=minutes(0.02),
    message:
        "Extracting {wildcards.features} features, batch {wildcards.batch}"
    script:
        "../../scripts/extract_features.py"


rule prepare_fold:
    input:
        corpus="work/corpus",
        front_end="work/front_end",
        mfcc=feature_files("mfcc"),
    output:
        "work/folds/{fold}",
    log:
        "logs/prepare_fold/{fold}.log",
    params:
        fold=lambda wildcards: plan.folds[wildcards.fold],
        phone_set=PHONE_SET,
        code=CODE,
    priority: 3
    resources:
        mem_mb=memory_mb(8),
        runtime=minutes(0.03),
    message:
        "Splitting the corpus and timing its phones: {wildcards.fold}"
    script:
        "../../scripts/prepare_fold.py"


rule list_findings:
    input:
        corpus="work/corpus",
        folds=expand("work/folds/{fold}", fold=plan.folds),
    output:
        "findings.tsv",
    log:
        "logs/list_findings.log",
    params:
        code=CODE,
    localrule: True
    priority: 3
    message:
        "Listing what the checks found"
    script:
        "../../scripts/list_findings.py"
