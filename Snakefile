"""hoglab: from labelled images to compared, evaluated, usable models."""

from snakemake.utils import min_version

min_version("9.27")

if "studies" not in map(str.lower, config):

    configfile: f"{workflow.current_basedir}/config.yaml"


report: "rules/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/report.smk"
include: "rules/targets.smk"
