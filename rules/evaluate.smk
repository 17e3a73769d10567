# Fusion, figures of merit, and the choice of a classify study's best model.

TEST_DECISIONS = "<results>/{study}/work/test-decisions.npz"

is_calibrated = lambda w: plan(w).is_calibrated
members = lambda w: study(w).fusion.members
tested_features = lambda w: plan(w).tested_features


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
        job=job("fuse_models", "metric", members=members, raw=lambda w: study(w).fusion.raw),
    script:
        "../scripts/fuse_models.py"


# Keep the model that validates best.
rule choose_classifier:
    input:
        samples=rules.load_samples.output.samples,
        models=each(MODEL, model=models),
        outcomes=each(OUTCOME, model=models),
    output:
        model=BEST_MODEL,
    log:
        "<results>/{study}/logs/choose_classifier.log",
    benchmark:
        "<results>/{study}/benchmarks/choose_classifier.tsv"
    wildcard_constraints:
        study=studies("classify", when=is_trained),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=minutes(5),
    params:
        job=job("choose_classifier", "metric", models=models),
    script:
        "../scripts/choose_classifier.py"


# Run every finished model, and every point of the sweeps, on the test set.
rule score_tests:
    input:
        samples=rules.load_samples.output.samples,
        test_samples=rules.load_test_samples.output.samples,
        models=each(MODEL, model=models),
        outcomes=each(OUTCOME, model=models),
        trials=each(TRIALS, model=swept_models),
        features=each(FEATURE, feature=tested_features),
        vectors=each(VECTORS, feature=tested_features, shard=shards),
        test_vectors=each(TEST_VECTORS, feature=tested_features, shard=shards),
    output:
        decisions=TEST_DECISIONS,
        sweeps=TEST_SWEEPS,
    log:
        "<results>/{study}/logs/score_tests.log",
    benchmark:
        "<results>/{study}/benchmarks/score_tests.tsv"
    wildcard_constraints:
        study=studies("classify", when=is_trained),
    conda:
        ENVIRONMENT
    threads: THREADS
    resources:
        mem_mb=memory(1000, per_input=1),
        runtime=minutes(15, per_gigabyte=20),
    params:
        job=job(
            "score_tests", "metric", models=models, swept=swept_models, features=tested_features
        ),
    script:
        "../scripts/score_tests.py"


rule compare_models:
    input:
        samples=each(rules.load_samples.output.samples, when=is_trained),
        test_samples=rules.load_test_samples.output.samples,
        tested=TEST_DECISIONS,
        outcomes=each(OUTCOME, model=models, when=is_trained),
    output:
        metrics=METRICS,
        classes="<results>/{study}/tables/classes.csv",
        suspects="<results>/{study}/tables/mislabelled.csv",
        roc="<results>/{study}/tables/roc.csv",
        confusion="<results>/{study}/tables/confusion.csv",
        predictions="<results>/{study}/tables/predictions.csv",
        mistakes="<results>/{study}/tables/mistakes.csv",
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
        job=job("compare_models", "metric", models=models, is_calibrated=is_calibrated),
    script:
        "../scripts/compare_models.py"
