# Each classifier on each feature, at its configured settings.


rule train_classifier:
    input:
        unpack(planned("training_files")),
        samples=rules.load_samples.output.samples,
        feature=rules.fit_feature.output.feature,
    output:
        model="<results>/{study}/models/{feature}/{classifier}.npz",
        outcome="<results>/{study}/work/outcomes/{feature}/{classifier}.npz",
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
        job=job("train_classifier", planned("training_settings")),
    script:
        "../scripts/train_classifier.py"
