# A detect study's best model, applied to unlabelled images and videos.

apply_names = lambda w: [entry.name for entry in study(w).apply]
apply_entry = lambda w: study(w).apply[apply_names(w).index(w.name)]
footage = lambda w: [apply_entry(w).path]


rule check_footage:
    """Runs first, so that an unreadable file stops the study before its training."""
    input:
        made_by_rules(footage),
    output:
        checked="<results>/{study}/work/apply-{name}.checked",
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
        runtime=minutes(5, per_gigabyte=15, of=footage),
    params:
        job=job("check_footage", paths=footage, files=fingerprints(footage)),
    script:
        "../scripts/check_footage.py"


rule apply_detector:
    input:
        made_by_rules(footage),
        checked=rules.check_footage.output.checked,
        model=BEST_MODEL,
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
    threads: THREADS_IF_ALONE
    resources:
        mem_mb=memory(2000),
        runtime=minutes(15, per_gigabyte=240, of=footage),
    params:
        job=job(
            "apply_detector",
            entry=apply_entry,
            files=fingerprints(footage),
            scorers=lambda w: plan(w).scorers(),
        ),
    script:
        "../scripts/apply_detector.py"
