# Snakemake applies this to every run of the Snakefile beside this folder.
rerun-incomplete: true
# The default scheduler starts a solver whenever a job ends.
scheduler: greedy
quiet: [host, reason]
