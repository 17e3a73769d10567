# Named targets: one stage of every study, or one study.

STAGES = {
    "data": data_section,
    "features": by_task(classify=[each(VECTORS, feature=used_features, shard=shards)]),
    "pca": feature_section,
    "train": by_task(
        classify=[each(MODEL, model=lambda w: plan(w).configured_models)],
        detect=[each(detector, scorer=models)],
    ),
    "sweeps": by_task(
        classify=[each(SWEEP, model=swept_models)],
        detect=[each(rules.tune_scorer.output.tuning, scorer=tuned_scorers)],
    ),
    "evaluate": each(BEST_MODEL, if_tested(METRICS)),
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
            each(whole_study, study=[name]),
