# Named targets: one stage of every study, or one study.


for stage in ("data", "features", "pca", "train", "sweeps", "evaluate", "detect"):

    rule:
        name:
            stage
        input:
            [plan.stages().get(stage, []) for plan in PLANS.values()],


rule report:
    input:
        "<results>/report.html",


for study_name, study_plan in PLANS.items():

    rule:
        name:
            f"study-{study_name}" if workflow.is_rule(study_name) else study_name
        input:
            f"{study_plan.folder}/report.html",
            study_plan.results(),


onsuccess:
    if (PLACES.results / "report.html").exists():
        logger.info(f"The report is at {(PLACES.results / 'report.html').resolve()}")
