# The stages of the `channels` scorer: the cascade, each network, and their assembly.

from hoglab.detection.channels.cascade_stage import CascadeStage
from hoglab.detection.channels.network_stage import NetworkStage

# Those of the scorer's settings that a stage uses, and the study's seed.
stage_settings = lambda stage: lambda w: vars(
    stage.of(scorer(w).settings() | {"seed": study(w).seed})
)


# Train the boosted trees that propose boxes.
rule train_cascade:
    input:
        train=rules.audit_photos.output.train,
    output:
        proposer=f"{SCORER_FOLDER}/cascade.npz",
    log:
        "<results>/{study}/logs/train_cascade-{scorer}.log",
    benchmark:
        "<results>/{study}/benchmarks/train_cascade-{scorer}.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: scan_threads
    resources:
        mem_mb=memory(2000),
        runtime=minutes(20, per_gigabyte=30, of=data_paths),
    params:
        job=job("train_cascade", stage=stage_settings(CascadeStage)),
    script:
        "../scripts/train_cascade.py"


# Train one of the networks that refine the cascade's proposals.
rule train_network:
    input:
        train=rules.audit_photos.output.train,
        proposer=rules.train_cascade.output.proposer,
    output:
        refiner=f"{SCORER_FOLDER}/network{{network}}.npz",
    log:
        "<results>/{study}/logs/train_network-{scorer}-{network}.log",
    benchmark:
        "<results>/{study}/benchmarks/train_network-{scorer}-{network}.tsv"
    wildcard_constraints:
        study=studies("detect"),
        network=r"\d+",
    conda:
        ENVIRONMENT
    threads: lambda w: THREADS(w) if scorer(w).networks > 1 else scan_threads(w)
    resources:
        mem_mb=memory(3000),
        runtime=minutes(60, per_gigabyte=60, of=data_paths),
    params:
        job=job("train_network", stage=stage_settings(NetworkStage)),
    script:
        "../scripts/train_network.py"


# Put the cascade and the networks together.
rule assemble_detector:
    input:
        train=rules.audit_photos.output.train,
        proposer=rules.train_cascade.output.proposer,
        refiners=each(
            rules.train_network.output.refiner, network=lambda w: range(scorer(w).networks)
        ),
    output:
        detector=ASSEMBLED,
    log:
        "<results>/{study}/logs/assemble_detector-{scorer}.log",
    benchmark:
        "<results>/{study}/benchmarks/assemble_detector-{scorer}.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        job=job("assemble_detector", scorer=scorer),
    script:
        "../scripts/assemble_detector.py"
