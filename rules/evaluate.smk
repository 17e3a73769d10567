# Fusion, figures of merit, and the choice of a classify study's best model.

members = lambda w: study(w).fusion.members


rule fuse_models:
    input:
        samples=rules.load_samples.output.samples,
        models=each(MODEL, model=members),
        outcomes=each(OUTCOME, model=members),
    output:
        model=fill(MODEL, model="fusion/{fusion}"),
        outcome=fill(OUTCOME, model="fusion/{fusion}"),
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
        job=job("fuse_models", members=members),
    script:
        "../scripts/fuse_models.py"


rule compare_models:
    input:
        samples=rules.load_samples.output.samples,
        models=each(MODEL, model=models),
        outcomes=each(OUTCOME, model=models),
    output:
        model=BEST_MODEL,
        metrics=METRICS,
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
        job=job("compare_models", "metric", models=models),
    script:
        "../scripts/compare_models.py"


rule draw_classifiers:
    input:
        samples=rules.load_samples.output.samples,
        models=each(MODEL, model=models),
        outcomes=each(OUTCOME, model=models),
        vectors=each(VECTORS, feature=used_features, shard=shards),
        metrics=METRICS,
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
        job=job("draw_classifiers", "metric", models=models, features=used_features),
    script:
        "../scripts/draw_classifiers.py"


rule draw_comparison:
    input:
        samples=rules.load_samples.output.samples,
        outcomes=each(OUTCOME, model=models),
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
        job=job("draw_comparison", "metric", "roc_convention", models=models),
    script:
        "../scripts/draw_comparison.py"
