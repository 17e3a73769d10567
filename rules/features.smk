# From images to vectors.

FEATURE = "<results>/{study}/work/features/{feature}.npz"
PART_VECTORS = "<results>/{study}/work/vectors/{part}/{feature}/{shard}.npy"
VECTORS = fill(PART_VECTORS, part="train")
TEST_VECTORS = fill(PART_VECTORS, part="test")

feature = lambda w: plan(w).features[w.feature]
used_features = lambda w: plan(w).used_features
# A combined feature is made from its parts' vectors, and describes no image a second time.
parts = lambda w: getattr(feature(w), "parts", [])
has_backbone = lambda w: bool(BACKBONES.keys_of(feature(w)))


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
        job=job("fit_vocabulary", vocabulary=lambda w: plan(w).vocabularies[w.vocabulary]),
    script:
        "../scripts/fit_vocabulary.py"


rule fit_feature:
    input:
        samples=rules.load_samples.output.samples,
        vocabulary=each(
            rules.fit_vocabulary.output.vocabulary,
            vocabulary=lambda w: plan(w).vocabulary_of(w.feature),
        ),
        backbone=backbones_of(feature),
        parts=each(FEATURE, feature=parts),
        part_vectors=each(VECTORS, feature=parts, shard=shards),
    output:
        feature=FEATURE,
    log:
        "<results>/{study}/logs/fit_feature/{feature}.log",
    benchmark:
        "<results>/{study}/benchmarks/fit_feature/{feature}.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        lambda w: DEEP_ENVIRONMENT if has_backbone(w) else ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(15, per_gigabyte=30),
    params:
        job=job(
            "fit_feature",
            feature=feature,
            sweep_point=lambda w: w.feature not in study(w).features,
        ),
    script:
        "../scripts/fit_feature.py"


rule extract_features:
    input:
        samples=SAMPLES,
        feature=FEATURE,
        parts=each(FEATURE, feature=parts),
        part_vectors=each(PART_VECTORS, feature=parts),
    output:
        vectors=PART_VECTORS,
    log:
        "<results>/{study}/logs/extract_features/{part}/{feature}/{shard}.log",
    benchmark:
        "<results>/{study}/benchmarks/extract_features/{part}/{feature}/{shard}.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    # A network's jobs are the longest of a study, and lose nothing on many threads.
    threads: lambda w: 16 if has_backbone(w) else THREADS(w)
    resources:
        mem_mb=memory(1500),
        runtime=minutes(15, per_gigabyte=30),
    params:
        job=job("extract_features", "shards", feature=feature),
    script:
        "../scripts/extract_features.py"
