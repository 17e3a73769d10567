# Fusion, figures of merit, and the choice of a classify study's best model.


rule fuse_models:
    input:
        unpack(planned("member_files")),
        samples=rules.load_samples.output.samples,
    output:
        model="<results>/{study}/models/fusion/{fusion}.npz",
        outcome="<results>/{study}/work/outcomes/fusion/{fusion}.npz",
    log:
        "<results>/{study}/logs/fuse_models/{fusion}.log",
    benchmark:
        "<results>/{study}/benchmarks/fuse_models/{fusion}.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, per_input=2),
        runtime=minutes(5),
    params:
        job=job("fuse_models", planned("fusion_settings")),
    script:
        "../scripts/fuse_models.py"


rule compare_models:
    input:
        unpack(planned("model_files")),
        samples=rules.load_samples.output.samples,
    output:
        model="<results>/{study}/model.npz",
        metrics="<results>/{study}/tables/metrics.csv",
        roc="<results>/{study}/tables/roc.csv",
        confusion="<results>/{study}/tables/confusion.csv",
        predictions="<results>/{study}/tables/predictions.csv",
    log:
        "<results>/{study}/logs/compare_models.log",
    benchmark:
        "<results>/{study}/benchmarks/compare_models.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=minutes(5),
    params:
        job=job("compare_models", planned("comparison_settings")),
    script:
        "../scripts/compare_models.py"


rule draw_classifiers:
    input:
        unpack(planned("model_files")),
        samples=rules.load_samples.output.samples,
        vectors=planned("used_vectors"),
        metrics=rules.compare_models.output.metrics,
    output:
        figures=figures("classifiers", "Classifiers"),
    log:
        "<results>/{study}/logs/draw_classifiers.log",
    benchmark:
        "<results>/{study}/benchmarks/draw_classifiers.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    params:
        job=job("draw_classifiers", planned("classifier_figure_settings")),
    script:
        "../scripts/draw_classifiers.py"


rule draw_comparison:
    input:
        unpack(planned("model_files")),
        samples=rules.load_samples.output.samples,
        roc=rules.compare_models.output.roc,
        confusion=rules.compare_models.output.confusion,
        predictions=rules.compare_models.output.predictions,
    output:
        figures=figures("comparison", "ROC curves and mistakes"),
    log:
        "<results>/{study}/logs/draw_comparison.log",
    benchmark:
        "<results>/{study}/benchmarks/draw_comparison.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=minutes(5),
    params:
        job=job("draw_comparison", planned("roc_settings")),
    script:
        "../scripts/draw_comparison.py"
