# A classify study's samples: checked, decoded once, and split.

SAMPLES = "<results>/{study}/work/samples/{part}"


rule generate_demo:
    output:
        folder=directory(f"<results>/{DEMO_FOLDER}"),
    log:
        "<results>/.logs/generate_demo.log",
    benchmark:
        "<results>/.logs/generate_demo.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        job=job("generate_demo"),
    script:
        "../scripts/generate_demo.py"


# Check, decode and split the training data.
rule load_samples:
    input:
        made_by_rules(training_paths),
    output:
        samples=directory(fill(SAMPLES, part="train")),
    log:
        "<results>/{study}/logs/load_samples.log",
    benchmark:
        "<results>/{study}/benchmarks/load_samples.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: THREADS
    resources:
        mem_mb=memory(2000),
        runtime=minutes(10, per_gigabyte=15, of=training_paths),
    params:
        job=job(
            "load_samples",
            *("train", "validation", "seed", "positive", "folds", "test_share", "max_side"),
            *("near_duplicates", "mirror", "augment", "validate_on"),
            has_test=has_test,
            files=fingerprints(training_paths),
        ),
    script:
        "../scripts/load_samples.py"


# The same for the test data. It runs early, so that a fault in it wastes no training.
rule load_test_samples:
    input:
        made_by_rules(test_paths),
        samples=rules.load_samples.output.samples,
    output:
        samples=directory(fill(SAMPLES, part="test")),
    log:
        "<results>/{study}/logs/load_test_samples.log",
    benchmark:
        "<results>/{study}/benchmarks/load_test_samples.tsv"
    wildcard_constraints:
        study=studies("classify"),
    priority: 1
    conda:
        ENVIRONMENT
    threads: THREADS
    resources:
        mem_mb=memory(2000),
        runtime=minutes(10, per_gigabyte=15, of=test_paths),
    params:
        job=job(
            "load_test_samples",
            "train",
            "test",
            "seed",
            "max_side",
            files=fingerprints(test_paths),
        ),
    script:
        "../scripts/load_test_samples.py"


rule draw_samples:
    input:
        samples=rules.load_samples.output.samples,
        test_samples=rules.load_test_samples.output.samples,
    output:
        figures=figures("samples", "Samples"),
        table="<results>/{study}/tables/samples.csv",
        left_out=LEFT_OUT,
    log:
        "<results>/{study}/logs/draw_samples.log",
    benchmark:
        "<results>/{study}/benchmarks/draw_samples.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=minutes(5),
    params:
        job=job("draw_samples"),
    script:
        "../scripts/draw_samples.py"
