"""`hoglab run`: starting Snakemake, and what the terminal shows of a run."""
