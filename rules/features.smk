# From images to vectors.


rule fit_vocabulary:
    input:
        samples=rules.load_samples.output.samples,
    output:
        vocabulary="<results>/{study}/work/vocabularies/{vocabulary}.npz",
    log:
        "<results>/{study}/logs/fit_vocabulary/{vocabulary}.log",
    benchmark:
        "<results>/{study}/benchmarks/fit_vocabulary/{vocabulary}.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: THREADS
    resources:
        mem_mb=memory(2000),
        runtime=minutes(30),
    params:
        job=job("fit_vocabulary", planned("vocabulary_settings")),
    script:
        "../scripts/fit_vocabulary.py"


rule fit_feature:
    input:
        unpack(planned("part_files")),
        samples=rules.load_samples.output.samples,
        vocabulary=planned("vocabulary_file"),
    output:
        feature="<results>/{study}/work/features/{feature}.npz",
    log:
        "<results>/{study}/logs/fit_feature/{feature}.log",
    benchmark:
        "<results>/{study}/benchmarks/fit_feature/{feature}.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(15, per_gigabyte=30),
    params:
        job=job("fit_feature", planned("feature_settings")),
    script:
        "../scripts/fit_feature.py"


rule extract_features:
    input:
        unpack(planned("part_files")),
        samples=rules.load_samples.output.samples,
        feature=rules.fit_feature.output.feature,
    output:
        vectors="<results>/{study}/work/vectors/{feature}/{shard}.npy",
    log:
        "<results>/{study}/logs/extract_features/{feature}/{shard}.log",
    benchmark:
        "<results>/{study}/benchmarks/extract_features/{feature}/{shard}.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: THREADS
    resources:
        mem_mb=memory(1500),
        runtime=minutes(15, per_gigabyte=30),
    params:
        job=job("extract_features", planned("shard_settings")),
    script:
        "../scripts/extract_features.py"
