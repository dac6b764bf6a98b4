# Copy this folder to add your site's settings, such as
#   default-resources: {slurm_account: myproject, slurm_partition: short}
executor: slurm
jobs: 100
# The most that one job asks for. The members of a group take turns on them.
cores: 2
# squeue answers on every cluster; sacct only where accounting is on.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
config:
  - shards=4
# Outputs show up late on a shared file system.
latency-wait: 120
# Each attempt asks for more memory and time.
retries: 2
keep-going: true
group-components:
  predictions: 4
