# A detect study's tables, and the sections of its report.


# Measure every model on every split.
rule evaluate_detectors:
    input:
        validation="<results>/{study}/data/validation.json",
        test="<results>/{study}/data/test.json",
        choice="<results>/{study}/work/choice.json",
        validation_scans=planned("validation_scans"),
        test_scans=planned("test_scans"),
    output:
        metrics="<results>/{study}/tables/metrics.csv",
        curves="<results>/{study}/tables/curves.csv",
        remedies="<results>/{study}/tables/remedies.csv",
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
        job=job("evaluate_detectors", planned("matching")),
    script:
        "../scripts/evaluate_detectors.py"


# Write the worst false alarms out, to be sorted and fed back.
rule export_false_alarms:
    input:
        validation="<results>/{study}/data/validation.json",
        choice="<results>/{study}/work/choice.json",
        scans=planned("validation_scans"),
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
        job=job("export_false_alarms", planned("matching")),
    script:
        "../scripts/export_false_alarms.py"


# Counts, box sizes, samples, and what was left out.
rule draw_photos:
    input:
        train="<results>/{study}/data/train.json",
        validation="<results>/{study}/data/validation.json",
        test="<results>/{study}/data/test.json",
        left_out="<results>/{study}/tables/left-out.csv",
    output:
        section=figures("photos", "Photos"),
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
        job=job("draw_photos", planned("naming")),
    script:
        "../scripts/draw_photos.py"


# Windows, templates, sweeps, and ROC curves on windows.
rule draw_scorers:
    input:
        detectors=planned("detectors"),
        tunings=planned("tunings"),
    output:
        section=figures("scorers", "Scorers"),
        sweeps="<results>/{study}/tables/sweeps.csv",
        roc="<results>/{study}/tables/window-roc.csv",
    log:
        "<results>/{study}/logs/draw_scorers.log",
    benchmark:
        "<results>/{study}/benchmarks/draw_scorers.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(600, per_input=2),
        runtime=minutes(10),
    params:
        job=job("draw_scorers", planned("scorer_names")),
    script:
        "../scripts/draw_scorers.py"


# The findings, the table of models and their curves.
rule draw_detectors:
    input:
        choice="<results>/{study}/work/choice.json",
        metrics="<results>/{study}/tables/metrics.csv",
        curves="<results>/{study}/tables/curves.csv",
        remedies="<results>/{study}/tables/remedies.csv",
    output:
        section=figures("detectors", "Detectors"),
    log:
        "<results>/{study}/logs/draw_detectors.log",
    benchmark:
        "<results>/{study}/benchmarks/draw_detectors.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=minutes(10),
    params:
        job=job("draw_detectors", planned("comparison_settings")),
    script:
        "../scripts/draw_detectors.py"


# Annotated photos, and sheets of the worst false alarms and misses.
rule draw_mistakes:
    input:
        test="<results>/{study}/data/test.json",
        choice="<results>/{study}/work/choice.json",
        scans=planned("test_scans"),
    output:
        section=figures("mistakes", "Hits and mistakes"),
        frames=directory("<results>/{study}/frames/tests"),
    log:
        "<results>/{study}/logs/draw_mistakes.log",
    benchmark:
        "<results>/{study}/benchmarks/draw_mistakes.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800, per_input=4),
        runtime=minutes(10),
    params:
        job=job("draw_mistakes", planned("report_settings")),
    script:
        "../scripts/draw_mistakes.py"
