# A classify study's samples: checked, decoded once, and split.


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


rule load_samples:
    input:
        made_by_rules(data_paths),
    output:
        samples=directory("<results>/{study}/work/samples"),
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
        runtime=minutes(10, per_gigabyte=15, of=data_paths),
    params:
        job=job(
            "load_samples",
            *("train", "test", "seed", "positive", "folds", "test_share", "max_side"),
            *("near_duplicates", "mirror", "augment", "validate_on"),
            files=fingerprints(data_paths),
        ),
    script:
        "../scripts/load_samples.py"


rule draw_samples:
    input:
        samples=rules.load_samples.output.samples,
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
