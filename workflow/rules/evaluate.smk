"""Scores, tables and the report. These jobs write the user's files through the folder's ledger."""


rule score:
    input:
        needs("score"),
    output:
        WORK + "/score/{name}",
    log:
        "logs/score/{name}.log",
    params:
        run=the_run,
    localrule: True
    priority: 3
    message:
        "Scoring and saving: {wildcards.name}"
    script:
        "../../scripts/publish.py"


rule summarise:
    input:
        needs("summarise"),
    output:
        WORK + "/summarise/{name}",
    log:
        "logs/summarise/{name}.log",
    params:
        run=the_run,
    localrule: True
    message:
        "Writing the tables"
    script:
        "../../scripts/publish.py"


rule report:
    input:
        needs("report"),
    output:
        WORK + "/report/{name}",
    log:
        "logs/report/{name}.log",
    params:
        run=the_run,
    localrule: True
    message:
        "Writing the report"
    script:
        "../../scripts/publish.py"
