# A study's data: checked, grouped and split. No job that trains or chooses reads the test data.

from hoglab.workflow.shared_folders import stems_only_tested, training_excerpts

SAMPLES = "<results>/{study}/work/samples/{part}"
PHOTOS = "<results>/{study}/data/{part}.json"
PHOTO_AUDIT = "<results>/{study}/work/audit/{part}"

# These leave out test data that lies in the same folder or table.
training_fingerprints = lambda w: Sources(PLACES, training_paths(w)).fingerprints(
    stems_only_tested(study(w)), training_excerpts(study(w))
)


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
    threads: THREADS_IF_ALONE
    resources:
        mem_mb=memory(2000),
        runtime=minutes(10, per_gigabyte=15, of=training_paths),
    params:
        job=job(
            "load_samples",
            *("train", "validation", "seed", "positive", "folds", "test_share", "max_side"),
            *(
                "validation_name",
                "sets_test_aside",
                "near_duplicates",
                "mirror",
                "augment",
                "validate_on",
            ),
            files=training_fingerprints,
        ),
    script:
        "../scripts/load_samples.py"


# The same for the test data. It runs early, so that a fault in it wastes no training.
rule load_test_samples:
    input:
        made_by_rules(test_paths),
        samples=each(rules.load_samples.output.samples, when=is_trained),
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
            *("train", "test", "seed", "max_side", "near_duplicates"),
            given=lambda w: plan(w).given(),
            files=fingerprints(test_paths),
        ),
    script:
        "../scripts/load_test_samples.py"


rule draw_samples:
    input:
        samples=each(rules.load_samples.output.samples, when=is_trained),
        test_samples=rules.load_test_samples.output.samples,
    output:
        figures=figures("samples", "Samples"),
        table=SAMPLE_TABLE,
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
        job=job("draw_samples", "data_notes"),
    script:
        "../scripts/draw_samples.py"


# Decode every training image, list what cannot be used, and split the data.
# After a checkpoint Snakemake plans again, so if the same photos come out, nothing is retrained.
checkpoint audit_photos:
    input:
        made_by_rules(training_paths),
    output:
        train=fill(PHOTOS, part="train"),
        validation=fill(PHOTOS, part="validation"),
        scenes=directory("<results>/{study}/data/scenes"),
        audit=directory(fill(PHOTO_AUDIT, part="train")),
    log:
        "<results>/{study}/logs/audit_photos.log",
    benchmark:
        "<results>/{study}/benchmarks/audit_photos.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: lambda w: max(scan_threads(w), THREADS_IF_ALONE(w))
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10, per_gigabyte=15, of=training_paths),
    params:
        job=job(
            "audit_photos",
            *("train", "validation", "validation_share", "test_share", "seed", "near_duplicates"),
            *("validation_name", "sets_test_aside", "aspect", "min_size", "upright"),
            files=training_fingerprints,
        ),
    script:
        "../scripts/audit_photos.py"


# The same for the test data. It runs early, so that a fault in it wastes no training.
rule audit_test_photos:
    input:
        made_by_rules(test_paths),
        train=rules.audit_photos.output.train,
        audit=rules.audit_photos.output.audit,
    output:
        test=fill(PHOTOS, part="test"),
        audit=directory(fill(PHOTO_AUDIT, part="test")),
    log:
        "<results>/{study}/logs/audit_test_photos.log",
    benchmark:
        "<results>/{study}/benchmarks/audit_test_photos.tsv"
    wildcard_constraints:
        study=studies("detect"),
    priority: 1
    conda:
        ENVIRONMENT
    threads: scan_threads
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10, per_gigabyte=15, of=test_paths),
    params:
        job=job(
            "audit_test_photos",
            "test",
            given=lambda w: plan(w).given(),
            files=fingerprints(test_paths),
        ),
    script:
        "../scripts/audit_test_photos.py"
