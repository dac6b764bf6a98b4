"""A stage of training spread over jobs: one for each tree, and one for each shard of each pass."""

CLUSTERED = "[^/]+-(tri|quin|full)(-shared)?-[0-9a-f]+"

if SHARDS > 1:

    ruleorder: tie_trees > start_hmms > merge_shards

    rule start_hmms:
        input:
            unpack(training_files),
            parent=parent_of,
        output:
            "work/passes/{model}/0",
        log:
            "logs/start_hmms/{model}.log",
        params:
            spec=spec_of,
            engine=ENGINE,
            code=CODE,
        resources:
            mem_mb=memory_mb(10),
            runtime=minutes(0.02),
        script:
            "../../scripts/start_hmms.py"

    rule plant_trees:
        input:
            unpack(training_files),
            parent=parent_of,
        output:
            temp(directory("work/saplings/{model}")),
        log:
            "logs/plant_trees/{model}.log",
        params:
            spec=spec_of,
            engine=ENGINE,
            code=CODE,
        resources:
            mem_mb=memory_mb(25),
            runtime=minutes(0.01),
        script:
            "../../scripts/plant_trees.py"

    rule grow_tree:
        input:
            "work/saplings/{model}",
        output:
            temp("work/trees/{model}/{tree}"),
        log:
            "logs/grow_tree/{model}-{tree}.log",
        params:
            spec=spec_of,
            engine=ENGINE,
        group:
            "trees"
        resources:
            mem_mb=memory_mb(8),
            runtime=minutes(0.01),
        script:
            "../../scripts/grow_tree.py"

    rule tie_trees:
        input:
            parent=parent_of,
            trees=lambda w: [f"work/trees/{w.model}/{tree}" for tree in range(plan.tree_count(w.model))],
        output:
            "work/passes/{model}/0",
        log:
            "logs/tie_trees/{model}.log",
        wildcard_constraints:
            model=CLUSTERED,
        localrule: True
        params:
            spec=spec_of,
            code=CODE,
        script:
            "../../scripts/tie_trees.py"

    def before_pass(wildcards):
        return f"work/passes/{wildcards.model}/{int(wildcards.number) - 1}"

    rule expect_shard:
        input:
            unpack(training_files),
            hmms=before_pass,
        output:
            temp("work/statistics/{model}/{number}/{shard}"),
        log:
            "logs/expect_shard/{model}-{number}-{shard}.log",
        params:
            spec=spec_of,
            shards=SHARDS,
            engine=ENGINE,
        resources:
            mem_mb=memory_mb(6),
            runtime=minutes(0.01),
        script:
            "../../scripts/expect_shard.py"

    rule merge_shards:
        input:
            hmms=before_pass,
            shards=[f"work/statistics/{{model}}/{{number}}/{shard}" for shard in range(SHARDS)],
        output:
            "work/passes/{model}/{number}",
        log:
            "logs/merge_shards/{model}-{number}.log",
        wildcard_constraints:
            number=r"[1-9]\d*",
        localrule: True
        params:
            spec=spec_of,
            code=CODE,
        script:
            "../../scripts/merge_shards.py"

    rule keep_last_pass:
        input:
            lambda wildcards: f"work/passes/{wildcards.model}/{spec_of(wildcards).passes}",
        output:
            "work/hmms/{model}",
        log:
            "logs/keep_last_pass/{model}.log",
        localrule: True
        shell:
            "cp {input:q} {output:q}.partial 2> {log:q} && mv {output:q}.partial {output:q}"
