# Named targets: one stage of every study, or one study.

STAGES = {
    "data": by_task(
        classify=[each(rules.draw_samples.output.figures, when=is_tested)],
        detect=[each(rules.draw_photos.output.figures, when=is_tested)],
    ),
    "features": by_task(classify=[each(VECTORS, feature=used_features, shard=shards)]),
    "pca": by_task(classify=[each(rules.draw_features.output.figures, when=is_trained)]),
    "train": by_task(
        classify=[each(MODEL, model=lambda w: plan(w).configured_models)],
        detect=[each(detector, scorer=models)],
    ),
    "sweeps": by_task(
        classify=[each(SWEEP, model=swept_models)],
        detect=[each(rules.tune_scorer.output.tuning, scorer=tuned_scorers)],
    ),
    "evaluate": by_task(
        classify=[BEST_MODEL, each(METRICS, when=is_tested)],
        detect=[
            each(rules.draw_detectors.output.figures, when=is_tested),
            each(rules.draw_mistakes.output.figures, when=is_tested),
        ],
    ),
    "detect": by_task(
        classify=[each(*rules.score_proposals.output, when=has_proposals)], detect=[results]
    ),
}

for stage, files in STAGES.items():

    rule:
        name:
            stage
        input:
            each(files, study=STUDIES),


rule report:
    input:
        rules.write_front_page.output,


for name in STUDIES:

    rule:
        name:
            f"study-{name}" if workflow.is_rule(name) else name
        input:
            each(rules.write_report.output.page, results, study=[name]),
