# A page for each study, and a front page. One job draws all that follows a study's evaluation.

PAGE = "<results>/{study}/report.html"
CARD = "<results>/{study}/work/card.json"
FRONT_PAGE = "<results>/report.html"
# A run of some studies rewrites the page from what there is, and then deletes this mark.
FRONT_PAGE_COMPLETE = "<results>/.logs/front-page.complete"

HEADINGS = [plan.heading() for plan in PLANS.values()]

# What both kinds of study write with their page. Times vary, so they are not among the tables.
REPORT = {
    "page": PAGE,
    "card": CARD,
    "summary": f"<results>/{{study}}/{SUMMARY}",
    "figures": figures("results", "Results"),
    "viewer": directory("<results>/{study}/mistakes"),
    "sweeps": SWEEPS,
    "costs": "<results>/{study}/benchmarks/models.csv",
}

has_proposals = lambda w: study(w).proposals
is_tested = lambda w: study(w).train or study(w).test
if_tested = lambda *paths: each(*paths, when=is_tested)
if_trained = lambda *paths: each(*paths, when=is_trained)

data_section = by_task(
    classify=[if_tested(rules.draw_samples.output.figures)],
    detect=[if_tested(rules.draw_photos.output.figures)],
)
feature_section = by_task(classify=[if_trained(rules.draw_features.output.figures)])

# What else a study leaves for its user.
results = by_task(
    classify=[
        BEST_MODEL,
        if_tested(*rules.compare_models.output),
        each(rules.apply_classifier.output.table, name=apply_names),
        each(*rules.score_proposals.output, when=has_proposals),
    ],
    detect=[
        BEST_MODEL,
        if_tested(*rules.evaluate_detectors.output),
        if_trained(rules.choose_detector.output.models, rules.export_false_alarms.output.folder),
        each(*rules.apply_detector.output, name=apply_names),
    ],
)
# Naming these too brings back one that was deleted, even when the page is up to date.
whole_study = each(*REPORT.values(), data_section, feature_section, results)


rule write_classify_report:
    input:
        results=results,
        model=BEST_MODEL,
        models=if_trained(each(MODEL, model=models)),
        outcomes=if_trained(each(OUTCOME, model=models)),
        samples=if_trained(rules.load_samples.output.samples),
        vectors=each(VECTORS, feature=used_features, shard=shards),
        sweeps=each(SWEEP, model=swept_models),
        test_samples=if_tested(rules.load_test_samples.output.samples),
        tested=if_tested(TEST_DECISIONS),
        tested_sweeps=each(TEST_SWEEPS, when=swept_models),
        tables=if_tested(*rules.compare_models.output),
        applied=each(rules.apply_classifier.output.table, name=apply_names),
        early_sections=each(data_section, feature_section),
        late_sections=each(rules.score_proposals.output.figures, when=has_proposals),
    output:
        **REPORT,
    log:
        "<results>/{study}/logs/write_classify_report.log",
    benchmark:
        "<results>/{study}/benchmarks/write_classify_report.tsv"
    wildcard_constraints:
        study=studies("classify"),
    conda:
        ENVIRONMENT
    threads: 1  # It times the models on one.
    resources:
        mem_mb=memory(1500),
        runtime=minutes(15),
    params:
        job=job(
            "write_classify_report",
            *("metric", "roc_convention"),
            heading=lambda w: plan(w).heading(),
            templates=TEMPLATES,
            models=models,
            features=used_features,
            swept=swept_models,
            level_lines=lambda w: plan(w).level_lines,
            is_calibrated=is_calibrated,
            applied=apply_names,
            components=lambda w: plan(w).components(),
        ),
    script:
        "../scripts/write_classify_report.py"


rule write_detect_report:
    input:
        results=results,
        model=BEST_MODEL,
        models=if_trained(rules.choose_detector.output.models),
        choice=CHOICE,
        tunings=each(rules.tune_scorer.output.tuning, scorer=tuned_scorers),
        validation=if_tested(rules.audit_photos.output.validation),
        validation_scans=validation_scans,
        test=if_tested(rules.audit_test_photos.output.test),
        test_scans=if_tested(test_scans),
        audit=if_tested(rules.audit_test_photos.output.audit),
        tables=if_tested(*rules.evaluate_detectors.output),
        applied=each(rules.apply_detector.output.summary, name=apply_names),
        sections=data_section,
    output:
        **REPORT,
        roc="<results>/{study}/tables/window-roc.csv",
        frames=directory("<results>/{study}/frames/tests"),
    log:
        "<results>/{study}/logs/write_detect_report.log",
    benchmark:
        "<results>/{study}/benchmarks/write_detect_report.tsv"
    wildcard_constraints:
        study=studies("detect"),
    conda:
        ENVIRONMENT
    threads: 1  # It times the models on one.
    resources:
        mem_mb=memory(1500, per_input=4),
        runtime=minutes(20),
    params:
        job=job(
            "write_detect_report",
            *("iou", "aspect"),
            heading=lambda w: plan(w).heading(),
            templates=TEMPLATES,
            models=models,
            varied=lambda w: plan(w).varied(),
            applied=apply_names,
            footage=lambda w: [entry.path for entry in study(w).apply[:1]],
            scorers=lambda w: plan(w).scorers(),
        ),
    script:
        "../scripts/write_detect_report.py"


rule write_front_page:
    input:
        pages=each(PAGE, study=STUDIES),
        cards=each(CARD, study=STUDIES),
    output:
        page=FRONT_PAGE,
        complete=FRONT_PAGE_COMPLETE,
    log:
        "<results>/.logs/write_front_page.log",
    benchmark:
        "<results>/.logs/write_front_page.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(5),
    params:
        job=job("write_front_page", headings=HEADINGS, templates=TEMPLATES),
    script:
        "../scripts/write_front_page.py"
