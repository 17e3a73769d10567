# Pretrained backbones, for the features and scorers that need the `deep` extra.

from snakemake.settings.types import DeploymentMethod

from hoglab.workflow.backbones import Backbones

BACKBONE = "<results>/.backbones/{backbone}"
BACKBONES = Backbones([part for one in PLANS.values() for part in one.to_fit()], PLACES)
DEEP_ENVIRONMENT = str(ROOT / "envs" / "deep.yaml")

if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
    with plain_errors():
        BACKBONES.require_extra()

# An input function for the folder of the backbone, if any, that a job's component names.
backbones_of = lambda component: each(BACKBONE, backbone=lambda w: BACKBONES.keys_of(component(w)))


# Copy a backbone from the hub or from the user's folder, with its revision and licence.
rule fetch_backbone:
    output:
        backbone=directory(BACKBONE),
    log:
        "<results>/.logs/fetch_backbone/{backbone}.log",
    benchmark:
        "<results>/.logs/fetch_backbone/{backbone}.tsv"
    wildcard_constraints:
        backbone="|".join(map(re.escape, BACKBONES.names)) or "(?!)",
    localrule: True  # A cluster's nodes are often offline.
    conda:
        DEEP_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(60),
    params:
        # No digest of the code: the hub's newest revision must not replace one that is in use.
        job=lambda w: {
            "source": BACKBONES.source(w.backbone),
            "files": fingerprints(lambda w: BACKBONES.folders(w.backbone))(w),
        },
    script:
        "../scripts/fetch_backbone.py"
