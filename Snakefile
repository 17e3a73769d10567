# hoglab: from labelled images to compared, evaluated, usable models.

from snakemake.utils import min_version

min_version("9.27")

if "studies" not in map(str.lower, config):

    configfile: f"{workflow.current_basedir}/config.yaml"


report: "rules/captions/workflow.rst"


include: "rules/common.smk"


# First, and not marked `default_target`, which would take over a workflow that imports this one.
rule all:
    input:
        lambda w: rules.write_front_page.output,
        lambda w: each(whole_study, study=STUDIES)(w),


include: "rules/data.smk"
include: "rules/backbones.smk"
include: "rules/features.smk"
include: "rules/pca.smk"
include: "rules/train.smk"
include: "rules/sweeps.smk"
include: "rules/evaluate.smk"
include: "rules/detect.smk"
include: "rules/channels.smk"
include: "rules/network.smk"
include: "rules/detect_report.smk"
include: "rules/downloads.smk"
include: "rules/apply.smk"
include: "rules/apply_classifier.smk"
include: "rules/proposals.smk"
include: "rules/report.smk"
include: "rules/targets.smk"
include: "rules/safeguards.smk"
