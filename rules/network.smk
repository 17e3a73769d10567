# The `network` scorer.


# Train a one-stage detector on a pretrained backbone. A job that was killed goes on where it was.
rule fine_tune_network:
    input:
        train=rules.audit_photos.output.train,
        validation=rules.audit_photos.output.validation,
        backbone=backbones_of(scorer),
    output:
        detector=FINE_TUNED,
    log:
        "<results>/{study}/logs/fine_tune_network-{scorer}.log",
    benchmark:
        "<results>/{study}/benchmarks/fine_tune_network-{scorer}.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        DEEP_ENVIRONMENT
    threads: 4  # One for each part of a batch.
    resources:
        mem_mb=memory(3000),
        runtime=minutes(120),
    params:
        job=job("fine_tune_network", "seed", "min_size", "iou", "aspect", scorer=scorer),
    script:
        "../scripts/fine_tune_network.py"
