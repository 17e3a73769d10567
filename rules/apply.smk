# A detect study's best model, applied to unlabelled images and videos.

from hoglab.workflow import apply as applying


rule check_footage:
    """Runs first, so that an unreadable file stops the study before its training."""
    input:
        planned_by(applying.footage_inputs),
    output:
        checked=touch("<results>/{study}/work/apply-{name}.checked"),
    log:
        "<results>/{study}/logs/check_footage/{name}.log",
    benchmark:
        "<results>/{study}/benchmarks/check_footage/{name}.tsv"
    wildcard_constraints:
        study=studies("detect"),
    priority: 10
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=minutes(5, per_gigabyte=15, of=planned_by(applying.footage_paths)),
    params:
        job=job("check_footage", planned_by(applying.check_settings)),
    script:
        "../scripts/check_footage.py"


rule apply_detector:
    input:
        planned_by(applying.footage_inputs),
        checked=rules.check_footage.output.checked,
        model="<results>/{study}/model.npz",
    output:
        table="<results>/{study}/tables/apply-{name}.csv",
        frames=directory("<results>/{study}/frames/apply-{name}"),
        summary="<results>/{study}/work/apply-{name}.json",
    log:
        "<results>/{study}/logs/apply_detector/{name}.log",
    benchmark:
        "<results>/{study}/benchmarks/apply_detector/{name}.tsv"
    wildcard_constraints:
        study=studies("detect"),
        name=r"[^/]+",
    conda:
        ENVIRONMENT
    threads: THREADS
    resources:
        mem_mb=memory(2000),
        runtime=minutes(15, per_gigabyte=240, of=planned_by(applying.footage_paths)),
    params:
        job=job("apply_detector", planned_by(applying.apply_settings)),
    script:
        "../scripts/apply_detector.py"


rule draw_footage:
    input:
        summaries=planned_by(applying.apply_summaries),
    output:
        figures=figures("apply", "Unlabelled inputs"),
    log:
        "<results>/{study}/logs/draw_footage.log",
    benchmark:
        "<results>/{study}/benchmarks/draw_footage.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=minutes(5),
    params:
        job=job("draw_footage", planned_by(applying.section_settings)),
    script:
        "../scripts/draw_footage.py"
