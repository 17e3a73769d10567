# hoglab run study.yaml --profile slurm --config shards=16
# From a checkout: snakemake --profile profiles/slurm. docs/cluster.md explains each choice.

executor: slurm
jobs: 200 # queued or running at once
max-threads: 4 # the threads of every job that can use several
cores: 4 # the most that one submission asks for, be it a job or a group
local-cores: 1 # on the login node, which only downloads and writes the front page

retries: 2 # each with twice the memory and time of the last attempt
keep-going: true
rerun-incomplete: true
latency-wait: 60 # seconds for a shared file system to show a job's output

# Most jobs take under a minute, so the usual 40 s between looks at the queue would dominate.
slurm-init-seconds-before-status-checks: 10

# To train the `network` scorer on a GPU:
# set-resources:
#   fine_tune_network: {gpu: 1, slurm_partition: NAME}

# A study's last jobs take seconds each, so they wait in the queue once, together.
# Every rule that reads their outputs is in the group too, or the group would wait for itself.
groups:
  - compare_models=report
  - draw_features=report
  - draw_photos=report
  - draw_samples=report
  - evaluate_detectors=report
  - export_false_alarms=report
  - score_proposals=report
  - score_tests=report
  - write_classify_report=report
  - write_detect_report=report
