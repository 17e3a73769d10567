# Principal components of each feature.


rule fit_pca:
    input:
        samples=rules.load_samples.output.samples,
        vectors=each(VECTORS, shard=shards),
    output:
        pca="<results>/{study}/work/pca/{feature}.npz",
    log:
        "<results>/{study}/logs/fit_pca/{feature}.log",
    benchmark:
        "<results>/{study}/benchmarks/fit_pca/{feature}.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: THREADS
    resources:
        mem_mb=memory(600, per_input=2),
        runtime=minutes(5, per_gigabyte=10),
    params:
        job=job("fit_pca"),
    script:
        "../scripts/fit_pca.py"


rule draw_features:
    input:
        samples=rules.load_samples.output.samples,
        features=each(FEATURE, feature=used_features),
        vectors=each(VECTORS, feature=used_features, shard=shards),
        pca=each(rules.fit_pca.output.pca, feature=used_features),
    output:
        figures=figures("features", "Features and PCA"),
        table="<results>/{study}/tables/variance.csv",
    log:
        "<results>/{study}/logs/draw_features.log",
    benchmark:
        "<results>/{study}/benchmarks/draw_features.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800, per_input=1),
        runtime=minutes(10),
    params:
        job=job("draw_features", features=used_features),
    script:
        "../scripts/draw_features.py"
