# A page for each study, and a front page.

FRONT_PAGE = "<results>/report.html"
# A run of some studies rewrites the page from what there is, and then deletes this mark.
FRONT_PAGE_COMPLETE = "<results>/.logs/front-page.complete"

HEADINGS = [plan.heading() for plan in PLANS.values()]

has_proposals = lambda w: study(w).proposals
is_tested = lambda w: study(w).train or study(w).test

# The folders of figures that make up a study's page, in reading order.
sections = by_task(
    classify=[
        each(rules.draw_samples.output.figures, when=is_tested),
        each(rules.draw_features.output.figures, when=is_trained),
        each(rules.draw_classifiers.output.figures, when=is_trained),
        each(rules.draw_sweeps.output.figures, when=swept_models),
        each(rules.draw_comparison.output.figures, when=is_tested),
        each(rules.draw_labels.output.figures, when=apply_names),
        each(rules.score_proposals.output.figures, when=has_proposals),
    ],
    detect=[
        each(rules.draw_photos.output.figures, when=is_tested),
        each(rules.draw_scorers.output.figures, when=is_tested),
        each(rules.draw_detectors.output.figures, when=is_tested),
        each(rules.draw_mistakes.output.figures, when=is_tested),
        each(rules.draw_footage.output.figures, when=apply_names),
    ],
)

# What else a study leaves for its user.
results = by_task(
    classify=[
        BEST_MODEL,
        each(*rules.compare_models.output, when=is_tested),
        each(rules.apply_classifier.output.table, name=apply_names),
        each(*rules.score_proposals.output, when=has_proposals),
    ],
    detect=[
        BEST_MODEL,
        each(*rules.evaluate_detectors.output, when=is_tested),
        each(rules.choose_detector.output.models, when=is_trained),
        each(rules.export_false_alarms.output.folder, when=is_trained),
        each(*rules.apply_detector.output, name=apply_names),
    ],
)


rule write_report:
    input:
        sections=sections,
        results=results,
    output:
        page="<results>/{study}/report.html",
    log:
        "<results>/{study}/logs/write_report.log",
    benchmark:
        "<results>/{study}/benchmarks/write_report.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(5),
    params:
        job=job("write_report", heading=lambda w: plan(w).heading(), templates=TEMPLATES),
    script:
        "../scripts/write_report.py"


rule write_front_page:
    input:
        pages=each(rules.write_report.output.page, study=STUDIES),
        sections=each(sections, study=STUDIES),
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
        job=job(
            "write_front_page",
            headings=HEADINGS,
            templates=TEMPLATES,
        ),
    script:
        "../scripts/write_front_page.py"
