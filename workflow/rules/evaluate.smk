"""Scores, tables and the report. These jobs write the user's files through the folder's ledger."""


rule score:
    input:
        needs("score"),
    output:
        WORK + "/score/{name}",
    log:
        "logs/score/{name}.log",
    localrule: True
    priority: 3
    message:
        "Scoring and saving: {wildcards.name}"
    run:
        in_worker("publish.py", rule, wildcards, log, threads)


rule summarise:
    input:
        needs("summarise"),
    output:
        WORK + "/summarise/{name}",
    log:
        "logs/summarise/{name}.log",
    localrule: True
    message:
        "Writing the tables"
    run:
        in_worker("publish.py", rule, wildcards, log, threads)


rule report:
    input:
        needs("report"),
    output:
        WORK + "/report/{name}",
    log:
        "logs/report/{name}.log",
    localrule: True
    message:
        "Writing the report"
    run:
        in_worker("publish.py", rule, wildcards, log, threads)
