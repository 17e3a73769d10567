# Snakemake reads this on every run. What a stopped job left behind is made again, without asking.
rerun-incomplete: true
