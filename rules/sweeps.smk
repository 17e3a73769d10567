# Settings swept one at a time, and the models tuned by them.


rule sweep_settings:
    input:
        unpack(planned("sweep_files")),
        samples=rules.load_samples.output.samples,
    output:
        model="<results>/{study}/models/{feature}/{classifier}.tuned.npz",
        outcome="<results>/{study}/work/outcomes/{feature}/{classifier}.tuned.npz",
        table="<results>/{study}/tables/sweeps/{feature}/{classifier}.csv",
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
        job=job("sweep_settings", planned("sweep_settings")),
    script:
        "../scripts/sweep_settings.py"


rule draw_sweeps:
    input:
        sweeps=planned("sweep_tables"),
        metrics="<results>/{study}/tables/metrics.csv",
    output:
        figures=figures("sweeps", "Sweeps"),
        table="<results>/{study}/tables/sweeps.csv",
    log:
        "<results>/{study}/logs/draw_sweeps.log",
    benchmark:
        "<results>/{study}/benchmarks/draw_sweeps.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        job=job("draw_sweeps", planned("sweep_figure_settings")),
    script:
        "../scripts/draw_sweeps.py"
