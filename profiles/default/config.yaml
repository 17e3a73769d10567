# Snakemake reads this on every run. What a stopped job left behind is made again, without asking.
rerun-incomplete: true
# A file up to this size that is written again with the same bytes makes no job run again.
max-checksum-file-size: 20MB
# The default starts a solver before every job, and so costs more than its plans save.
scheduler: greedy
