# Snakemake applies this to every run of the Snakefile beside this folder.
rerun-incomplete: true
# The default scheduler starts a solver whenever a job ends.
scheduler: greedy
# Every intermediate file is named by all that it is made from.
rerun-triggers: [mtime]
# A job only waits for one of emaflow's workers, and needs no Snakemake process of its own.
force-use-threads: true
quiet: [host, reason]
