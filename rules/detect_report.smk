# A detect study's tables, and the report's section on its photos.


# Measure every model on every split.
rule evaluate_detectors:
    input:
        validation=rules.audit_photos.output.validation,
        test=rules.audit_test_photos.output.test,
        choice=CHOICE,
        validation_scans=validation_scans,
        test_scans=test_scans,
    output:
        metrics=METRICS,
        classes="<results>/{study}/tables/classes.csv",
        confusion="<results>/{study}/tables/confusion.csv",
        curves="<results>/{study}/tables/curves.csv",
        remedies="<results>/{study}/tables/remedies.csv",
        mistakes="<results>/{study}/tables/mistakes.csv",
        detections=directory("<results>/{study}/detections"),
    log:
        "<results>/{study}/logs/evaluate_detectors.log",
    benchmark:
        "<results>/{study}/benchmarks/evaluate_detectors.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(600, per_input=8),
        runtime=minutes(15),
    params:
        job=job("evaluate_detectors", "iou", "aspect"),
    script:
        "../scripts/evaluate_detectors.py"


# Write the worst false alarms out, to be sorted and fed back.
rule export_false_alarms:
    input:
        validation=rules.audit_photos.output.validation,
        choice=CHOICE,
        scans=validation_scans,
    output:
        folder=directory("<results>/{study}/false-alarms"),
    log:
        "<results>/{study}/logs/export_false_alarms.log",
    benchmark:
        "<results>/{study}/benchmarks/export_false_alarms.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800, per_input=4),
        runtime=minutes(10),
    params:
        job=job("export_false_alarms", "iou", "aspect"),
    script:
        "../scripts/export_false_alarms.py"


# Counts, box sizes, samples, and what was left out.
rule draw_photos:
    input:
        train=rules.audit_photos.output.train,
        validation=rules.audit_photos.output.validation,
        test=rules.audit_test_photos.output.test,
        audit=rules.audit_test_photos.output.audit,
    output:
        figures=figures("photos", "Photos"),
        table=SAMPLE_TABLE,
        left_out=LEFT_OUT,
    log:
        "<results>/{study}/logs/draw_photos.log",
    benchmark:
        "<results>/{study}/benchmarks/draw_photos.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=minutes(10),
    params:
        job=job(
            "draw_photos",
            "data_notes",
            train_name=lambda w: study(w).train and study(w).train.name,
            has_windows=lambda w: plan(w).has_windows(),
        ),
    script:
        "../scripts/draw_photos.py"
