# A detect study's training: windows, rounds of fitting and mining, scans, and the choice.

SCORER_FOLDER = "<results>/{study}/work/scorers/{scorer}"
ROUND = f"{SCORER_FOLDER}/round{{round_index}}.npz"
MINED = f"{SCORER_FOLDER}/mined{{round_index}}-{{shard}}.npz"
TRAINED = f"{SCORER_FOLDER}/trained.npz"
ASSEMBLED = f"{SCORER_FOLDER}/assembled.npz"
FINE_TUNED = f"{SCORER_FOLDER}/fine-tuned.npz"
CHOICE = "<results>/{study}/work/choice.json"

scorer = lambda w: plan(w).scorer(w.scorer)
tuned_scorers = lambda w: [name for name, entry in study(w).scorers.items() if entry.sweep]
# Where a scorer's training ends, or the finished model that the study was given.
detector = first_of(
    each(BEST_MODEL, when=lambda w: study(w).model),
    each(ROUND, round_index=lambda w: plan(w).last_round(w.scorer)),
    each(ASSEMBLED, when=lambda w: plan(w).has_stages(w.scorer)),
    each(FINE_TUNED, when=backbones_of(scorer)),
    TRAINED,
)


wildcard_constraints:
    scorer=r"[^/]+",
    round_index=r"\d+",


# Cut the positives and random negatives.
rule cut_windows:
    input:
        train=rules.audit_photos.output.train,
    output:
        windows=directory(f"{SCORER_FOLDER}/windows"),
    log:
        "<results>/{study}/logs/cut_windows-{scorer}.log",
    benchmark:
        "<results>/{study}/benchmarks/cut_windows-{scorer}.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: scan_threads
    resources:
        mem_mb=memory(2000),
        runtime=minutes(10, per_gigabyte=15, of=data_paths),
    params:
        job=job("cut_windows", scorer=scorer),
    script:
        "../scripts/cut_windows.py"


# Sweep the classifier's settings on windows.
rule tune_scorer:
    input:
        train=rules.audit_photos.output.train,
        validation=rules.audit_photos.output.validation,
        windows=rules.cut_windows.output.windows,
    output:
        tuning=f"{SCORER_FOLDER}/tuning.json",
    log:
        "<results>/{study}/logs/tune_scorer-{scorer}.log",
    benchmark:
        "<results>/{study}/benchmarks/tune_scorer-{scorer}.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1500, per_input=6),
        runtime=minutes(20, per_gigabyte=60),
    params:
        job=job(
            "tune_scorer",
            "aspect",
            scorer=scorer,
            sweep=lambda w: study(w).scorers[w.scorer].sweep,
        ),
    script:
        "../scripts/tune_scorer.py"


# Fit on every window so far.
rule fit_round:
    input:
        train=rules.audit_photos.output.train,
        windows=rules.cut_windows.output.windows,
        tuning=each(rules.tune_scorer.output.tuning, when=lambda w: w.scorer in tuned_scorers(w)),
        mined=each(MINED, round_index=lambda w: range(int(w.round_index)), shard=shards),
    output:
        detector=ROUND,
    log:
        "<results>/{study}/logs/fit_round-{scorer}-{round_index}.log",
    benchmark:
        "<results>/{study}/benchmarks/fit_round-{scorer}-{round_index}.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1500, per_input=6),
        runtime=minutes(15, per_gigabyte=30),
    params:
        job=job("fit_round", scorer=scorer),
    script:
        "../scripts/fit_round.py"


# Collect a round's worst false alarms.
rule mine_negatives:
    input:
        train=rules.audit_photos.output.train,
        detector=ROUND,
    output:
        mined=MINED,
    log:
        "<results>/{study}/logs/mine_negatives-{scorer}-{round_index}-{shard}.log",
    benchmark:
        "<results>/{study}/benchmarks/mine_negatives-{scorer}-{round_index}-{shard}.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: scan_threads
    resources:
        mem_mb=memory(2000),
        runtime=minutes(20, per_gigabyte=60, of=data_paths),
    params:
        job=job("mine_negatives", "shards", scorer=scorer),
    script:
        "../scripts/mine_negatives.py"


# Train a scorer of the user's own, in one job.
rule train_scorer:
    input:
        train=rules.audit_photos.output.train,
    output:
        detector=TRAINED,
    log:
        "<results>/{study}/logs/train_scorer-{scorer}.log",
    benchmark:
        "<results>/{study}/benchmarks/train_scorer-{scorer}.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: scan_threads
    resources:
        mem_mb=memory(3000),
        runtime=minutes(60, per_gigabyte=60, of=data_paths),
    params:
        job=job("train_scorer", scorer=scorer),
    script:
        "../scripts/train_scorer.py"


# Find every candidate in the validation or the test photos.
rule scan_photos:
    input:
        photos=PHOTOS,
        detector=detector,
    output:
        scan=f"{SCORER_FOLDER}/{{part}}-{{shard}}.npz",
    log:
        "<results>/{study}/logs/scan_photos-{scorer}-{part}-{shard}.log",
    benchmark:
        "<results>/{study}/benchmarks/scan_photos-{scorer}-{part}-{shard}.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: scan_threads
    resources:
        mem_mb=memory(1500),
        runtime=minutes(20, per_gigabyte=60, of=data_paths),
    params:
        job=job("scan_photos", "shards", scorer=scorer),
    script:
        "../scripts/scan_photos.py"


SCANS = rules.scan_photos.output.scan
validation_scans = each(SCANS, part=["validation"], scorer=models, shard=shards, when=is_trained)
test_scans = each(SCANS, part=["test"], scorer=models, shard=shards)


# Set the thresholds and choose the best model, on validation photos.
rule choose_detector:
    input:
        validation=rules.audit_photos.output.validation,
        detectors=each(detector, scorer=models),
        scans=validation_scans,
    output:
        model=BEST_MODEL,
        models=directory("<results>/{study}/models"),
        choice=CHOICE,
    log:
        "<results>/{study}/logs/choose_detector.log",
    benchmark:
        "<results>/{study}/benchmarks/choose_detector.tsv"
    wildcard_constraints:
        study=studies("detect", when=is_trained),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, per_input=4),
        runtime=minutes(10),
    params:
        job=job("choose_detector", "iou", "aspect", "metric", "false_alarms", names=models),
    script:
        "../scripts/choose_detector.py"


# Take a finished model in place of training one.
rule adopt_detector:
    input:
        model=lambda w: study(w).model,
    output:
        model=BEST_MODEL,
        choice=CHOICE,
    log:
        "<results>/{study}/logs/adopt_detector.log",
    benchmark:
        "<results>/{study}/benchmarks/adopt_detector.tsv"
    wildcard_constraints:
        study=studies("detect", when=lambda w: study(w).model),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        job=job(
            "adopt_detector",
            *("min_size", "metric"),
            names=models,
            scorers=lambda w: plan(w).scorers(),
            files=fingerprints(lambda w: [study(w).model]),
        ),
    script:
        "../scripts/adopt_detector.py"
