# A finished classifier in place of a trained one, and a classifier applied to unlabelled images.

has_model = lambda w: study(w).model
given_model = lambda w: [study(w).model]


rule adopt_classifier:
    input:
        model=lambda w: study(w).model,
    output:
        model=BEST_MODEL,
    log:
        "<results>/{study}/logs/adopt_classifier.log",
    benchmark:
        "<results>/{study}/benchmarks/adopt_classifier.tsv"
    wildcard_constraints:
        study=studies("classify", when=has_model),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(5),
    params:
        job=job("adopt_classifier", files=fingerprints(given_model)),
    script:
        "../scripts/adopt_classifier.py"


rule score_given_classifier:
    input:
        model=BEST_MODEL,
        test_samples=rules.load_test_samples.output.samples,
    output:
        decisions=TEST_DECISIONS,
    log:
        "<results>/{study}/logs/score_given_classifier.log",
    benchmark:
        "<results>/{study}/benchmarks/score_given_classifier.tsv"
    wildcard_constraints:
        study=studies("classify", when=has_model),
    conda:
        ENVIRONMENT
    threads: THREADS
    resources:
        mem_mb=memory(1500),
        runtime=minutes(15, per_gigabyte=60, of=test_paths),
    params:
        job=job("score_given_classifier", components=lambda w: plan(w).components()),
    script:
        "../scripts/score_given_classifier.py"


rule apply_classifier:
    input:
        made_by_rules(footage),
        model=BEST_MODEL,
    output:
        table="<results>/{study}/tables/apply-{name}.csv",
    log:
        "<results>/{study}/logs/apply_classifier/{name}.log",
    benchmark:
        "<results>/{study}/benchmarks/apply_classifier/{name}.tsv"
    wildcard_constraints:
        study=studies("classify"),
        name=r"[^/]+",
    conda:
        ENVIRONMENT
    threads: THREADS_IF_ALONE
    resources:
        mem_mb=memory(1500),
        runtime=minutes(15, per_gigabyte=60, of=footage),
    params:
        job=job(
            "apply_classifier",
            paths=footage,
            files=fingerprints(footage),
            components=lambda w: plan(w).components(),
        ),
    script:
        "../scripts/apply_classifier.py"
