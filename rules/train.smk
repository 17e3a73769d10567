# Each classifier on each feature, at its configured settings.

MODEL = "<results>/{study}/models/{model}.npz"
OUTCOME = "<results>/{study}/work/outcomes/{model}.npz"

classifier = lambda w: study(w).classifiers[w.classifier].component


rule train_classifier:
    input:
        samples=rules.load_samples.output.samples,
        feature=FEATURE,
        vectors=each(VECTORS, shard=shards),
        pca=each(rules.fit_pca.output.pca, when=lambda w: classifier(w).pca),
    output:
        model=fill(MODEL, model="{feature}/{classifier}"),
        outcome=fill(OUTCOME, model="{feature}/{classifier}"),
    log:
        "<results>/{study}/logs/train_classifier/{feature}/{classifier}.log",
    benchmark:
        "<results>/{study}/benchmarks/train_classifier/{feature}/{classifier}.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: THREADS
    resources:
        mem_mb=memory(1000, per_input=2.5),
        runtime=minutes(15, per_gigabyte=20),
    params:
        job=job("train_classifier", "metric", classifier=classifier),
    script:
        "../scripts/train_classifier.py"
