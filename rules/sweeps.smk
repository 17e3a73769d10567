# Settings swept one at a time, and the models tuned by them.

SWEEP = "<results>/{study}/tables/sweeps/{model}.csv"
TRIALS = "<results>/{study}/work/sweeps/{model}.npz"
TEST_SWEEPS = "<results>/{study}/work/test-sweeps.csv"

swept_features = lambda w: plan(w).swept_features(w.feature)
swept_models = lambda w: plan(w).swept_models


rule sweep_settings:
    input:
        samples=rules.load_samples.output.samples,
        features=each(FEATURE, feature=swept_features),
        vectors=each(VECTORS, feature=swept_features, shard=shards),
    output:
        model=fill(MODEL, model="{feature}/{classifier}.tuned"),
        outcome=fill(OUTCOME, model="{feature}/{classifier}.tuned"),
        trials=fill(TRIALS, model="{feature}/{classifier}"),
        table=fill(SWEEP, model="{feature}/{classifier}"),
    log:
        "<results>/{study}/logs/sweep_settings/{feature}/{classifier}.log",
    benchmark:
        "<results>/{study}/benchmarks/sweep_settings/{feature}/{classifier}.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: THREADS
    resources:
        mem_mb=memory(1000, per_input=2.5),
        runtime=minutes(30, per_gigabyte=60),
    params:
        job=job(
            "sweep_settings",
            *("metric", "extend_sweeps"),
            classifier=classifier,
            sweep=lambda w: study(w).classifiers[w.classifier].sweep,
            features=swept_features,
            feature_points=lambda w: [point[:3] for point in plan(w).variants[w.feature]],
        ),
    script:
        "../scripts/sweep_settings.py"
