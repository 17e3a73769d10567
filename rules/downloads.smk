# Public data sets that the config uses and data_dir lacks.

from hoglab.workflow.config.paths import DOWNLOAD_STAMP
from hoglab.data.public_sets import PUBLIC_SETS


rule download_data:
    """The output is a stamp and not the folder, so that Snakemake never deletes the data."""
    output:
        stamp=(PLACES.data_dir / "{data_set}" / DOWNLOAD_STAMP).as_posix(),
    log:
        "<results>/.logs/download_data/{data_set}.log",
    benchmark:
        "<results>/.logs/download_data/{data_set}.tsv"
    wildcard_constraints:
        data_set="|".join(PUBLIC_SETS),
    localrule: True  # A cluster's nodes are often offline.
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(120),
    params:
        job={},
    script:
        "../scripts/download_data.py"
