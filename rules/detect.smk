# A detect study's training: windows, rounds of fitting and mining, scans, and the choice.


wildcard_constraints:
    scorer=r"[^/]+",
    round_index=r"\d+",
    part="validation|test",


# Decode every image, list what cannot be used, and split the data.
rule audit_photos:
    input:
        planned("data_inputs"),
    output:
        train="<results>/{study}/data/train.json",
        validation="<results>/{study}/data/validation.json",
        test="<results>/{study}/data/test.json",
        scenes=directory("<results>/{study}/data/scenes"),
        left_out="<results>/{study}/tables/left-out.csv",
    log:
        "<results>/{study}/logs/audit_photos.log",
    benchmark:
        "<results>/{study}/benchmarks/audit_photos.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: scan_threads
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10, per_gigabyte=15, of=planned("data_paths")),
    params:
        job=job("audit_photos", planned("audit_settings")),
    script:
        "../scripts/audit_photos.py"


# Cut the positives and random negatives.
rule cut_windows:
    input:
        train="<results>/{study}/data/train.json",
    output:
        windows=directory("<results>/{study}/work/scorers/{scorer}/windows"),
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
        runtime=minutes(10, per_gigabyte=15, of=planned("data_paths")),
    params:
        job=job("cut_windows", planned("scorer_settings")),
    script:
        "../scripts/cut_windows.py"


# Sweep the classifier's settings on windows.
rule tune_scorer:
    input:
        train="<results>/{study}/data/train.json",
        validation="<results>/{study}/data/validation.json",
        windows="<results>/{study}/work/scorers/{scorer}/windows",
    output:
        tuning="<results>/{study}/work/scorers/{scorer}/tuning.json",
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
        job=job("tune_scorer", planned("tuning_settings")),
    script:
        "../scripts/tune_scorer.py"


# Fit on every window so far.
rule fit_round:
    input:
        train="<results>/{study}/data/train.json",
        windows="<results>/{study}/work/scorers/{scorer}/windows",
        tuning=planned("tuning"),
        mined=planned("mined_before"),
    output:
        detector="<results>/{study}/work/scorers/{scorer}/round{round_index}.npz",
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
        job=job("fit_round", planned("scorer_settings")),
    script:
        "../scripts/fit_round.py"


# Collect a round's worst false alarms.
rule mine_negatives:
    input:
        train="<results>/{study}/data/train.json",
        detector="<results>/{study}/work/scorers/{scorer}/round{round_index}.npz",
    output:
        mined="<results>/{study}/work/scorers/{scorer}/mined{round_index}-{shard}.npz",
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
        runtime=minutes(20, per_gigabyte=60, of=planned("data_paths")),
    params:
        job=job("mine_negatives", planned("shard_settings")),
    script:
        "../scripts/mine_negatives.py"


# Train a scorer that does its own mining.
rule train_scorer:
    input:
        train="<results>/{study}/data/train.json",
    output:
        detector="<results>/{study}/work/scorers/{scorer}/trained.npz",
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
        runtime=minutes(60, per_gigabyte=60, of=planned("data_paths")),
    params:
        job=job("train_scorer", planned("scorer_settings")),
    script:
        "../scripts/train_scorer.py"


# Find every candidate in the validation or the test photos.
rule scan_photos:
    input:
        photos="<results>/{study}/data/{part}.json",
        detector=planned("detector"),
    output:
        scan="<results>/{study}/work/scorers/{scorer}/{part}-{shard}.npz",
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
        runtime=minutes(20, per_gigabyte=60, of=planned("data_paths")),
    params:
        job=job("scan_photos", planned("shard_settings")),
    script:
        "../scripts/scan_photos.py"


# Set the thresholds and choose the best model, on validation photos.
rule choose_detector:
    input:
        validation="<results>/{study}/data/validation.json",
        detectors=planned("detectors"),
        scans=planned("validation_scans"),
    output:
        model="<results>/{study}/model.npz",
        models=directory("<results>/{study}/models"),
        choice="<results>/{study}/work/choice.json",
    log:
        "<results>/{study}/logs/choose_detector.log",
    benchmark:
        "<results>/{study}/benchmarks/choose_detector.tsv"
    wildcard_constraints:
        study=detect_studies(with_model=False),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, per_input=4),
        runtime=minutes(10),
    params:
        job=job("choose_detector", planned("choice_settings")),
    script:
        "../scripts/choose_detector.py"


# Take a finished model in place of training one.
rule adopt_detector:
    input:
        model=planned("given_model"),
    output:
        model="<results>/{study}/model.npz",
        choice="<results>/{study}/work/choice.json",
    log:
        "<results>/{study}/logs/adopt_detector.log",
    benchmark:
        "<results>/{study}/benchmarks/adopt_detector.tsv"
    wildcard_constraints:
        study=detect_studies(with_model=True),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        job=job("adopt_detector", planned("adoption_settings")),
    script:
        "../scripts/adopt_detector.py"
