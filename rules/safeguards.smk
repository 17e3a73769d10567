# Before and after the jobs: users' files stay untouched, and no stale result remains.

import logging

from _forking import fork_jobs, stop_forking
from hoglab.datasets.shrunk_photos import remove_shrunk_photos
from hoglab.terminal.stages import stage_of
from hoglab.workflow.config.checks import take
from hoglab.workflow.reasons import Inputs
from hoglab.workflow.safeguards import Run

stop_forking()  # Through Snakemake's API, one Python can make several runs.

# Heard only under `--logger hoglab`.
tell_display = logging.getLogger("hoglab").info
tell_display("", extra={"event": "studies", "results": PLACES.results, "studies": STUDIES})


def this_run():
    # In a module without a config file, the importing Snakefile holds the studies.
    configs = [Path(str(file)) for file in workflow.configfiles or [workflow.main_snakefile]]
    jobs = [job for job in workflow.dag.jobs if Path(str(job.rule.basedir)) == ROOT / "rules"]
    settings = workflow.dag_settings
    return Run(
        results=PLACES.results,
        jobs=[job for job in jobs if job.log and job.output],
        running=[*workflow.dag.needrun_jobs(), *workflow.dag.finished_jobs],
        configs=[config for config in configs if config != ROOT / "config.yaml"],
        data={name: plan.study.paths() for name, plan in PLANS.items()},
        is_whole=not (settings.allowed_rules or settings.batch),
    )


def inputs_of_studies(run):
    """Of each study that has jobs to run, by its folder."""
    written = {str(take(dict(one), "name")): one for one in take(dict(config), "studies")}
    names = {job.wildcards.get("study") for job in run.running}
    return {
        PLACES.results / name: Inputs.of(written[name], run.jobs_of(name))
        for name in STUDIES
        if name in names
    }


def has_study_pages():
    return any((PLACES.results / name / "report.html").exists() for name in STUDIES)


def refresh_front_page(run):
    """After a run that did not ask for the front page, which may now show old figures."""
    from hoglab.reporting.pages import write_front_page

    page, mark = (Path(fill_results(path)) for path in (FRONT_PAGE, FRONT_PAGE_COMPLETE))
    if not run.made(page) and run.may_replace(page) and (page.exists() or has_study_pages()):
        cards = map(fill_results, each(CARD, study=STUDIES)({}))
        with run.writing(page):
            write_front_page(page, HEADINGS, cards)
        mark.unlink(missing_ok=True)


def before_jobs(log=None):
    run = this_run()
    with plain_errors():
        run.check_and_claim()
    for folder, inputs in inputs_of_studies(run).items():
        if reason := inputs.reason_to_rerun(folder):
            tell_display(f"{folder.name} runs again: {reason}.")
    stages = {workflow.dag.jobid(job): stage_of(job.log[0]) for job in run.running}
    tell_display("", extra={"event": "stages", "stages": stages})
    has_own_software = workflow.deployment_settings.deployment_method  # Conda, say.
    if workflow.local_exec and not (has_own_software or workflow.touch):
        fork_jobs(len(run.running))


def after_success(log=None):
    run = this_run()
    with plain_errors():
        run.check_data_held_still()
    run.remove_stale_files()
    for name in filter(run.jobs_of, STUDIES):
        remove_shrunk_photos(Path(fill_results(fill(SAMPLES, study=name, part="train"))))
    for folder, inputs in inputs_of_studies(run).items():
        if run.made(folder / "report.html"):
            inputs.save(folder)
    refresh_front_page(run)
    page = Path(fill_results(FRONT_PAGE))
    if has_study_pages() and (run.made(page) or run.may_replace(page)):
        logger.info(f"The report is at {page.resolve()}")


def after_failure(log=None):
    with plain_errors():
        this_run().check_data_held_still()


onstart:
    before_jobs()


onsuccess:
    after_success()


onerror:
    after_failure()


# Snakemake calls only the main Snakefile's handlers, so as a module ours join them.
if not workflow.modifier.is_main_snakefile():
    both = lambda ours, theirs: lambda log: (ours(log), theirs(log))
    workflow._onstart = both(before_jobs, workflow._onstart)
    workflow._onsuccess = both(after_success, workflow._onsuccess)
    workflow._onerror = both(after_failure, workflow._onerror)
