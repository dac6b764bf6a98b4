"""A run as Snakemake's jobs, which load, call and save; and the results folder that they fill."""
