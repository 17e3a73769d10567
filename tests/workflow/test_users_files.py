"""hoglab deletes and replaces only what it wrote, and leaves nothing stale."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from hoglab.data import fingerprints
from hoglab.errors import InputError
from hoglab.workflow import digests
from hoglab.workflow.inputs import Wildcards
from hoglab.workflow.ledger import Entry
from hoglab.workflow.origin import Origin
from hoglab.workflow.safeguards import Run
from small_studies import write_stripes

CROP = "results/d/false-alarms/crops/000-from-a-0123abcd.png"


class Job(SimpleNamespace):
    """As much of Snakemake's job as the safeguards look at."""

    __hash__, __eq__ = object.__hash__, object.__eq__

    def __init__(self, name, output, reads=(), files=()):
        log, wildcards = [f"results/d/logs/{name}.log"], Wildcards(study="d")
        params = SimpleNamespace(job={"files": files})
        super().__init__(output=output, input=reads, params=params, log=log, wildcards=wildcards)

    def run(self, *files):
        for file in files or self.output:
            write(file, "hoglab's")
        Entry.of_job(self).record(self.output)
        return self


def write(path, text="the user's"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def run_of(jobs, running=None, config="mine.yaml", data="photos"):
    write(config, "studies: [{name: d}]")
    running = jobs if running is None else running
    return Run(Path("results"), jobs, running, [Path(config)], {"d": [data]}, is_whole=True)


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".snakemake").mkdir()
    yield
    fingerprints.SNAPSHOTS.clear()


@pytest.mark.parametrize("text", ["", "weights"])
@pytest.mark.parametrize("name", ["my-old-model.pkl", ".notes", "deeper/hog.npz"])
def test_a_file_in_a_folder_that_would_be_replaced_stops_the_run(name, text):
    job = Job("choose", ["results/d/models"]).run("results/d/models/hog.npz")
    write("results/d/models/.DS_Store")
    write("results/d/beside.txt")
    run_of([job]).check_and_claim()
    write(f"results/d/models/{name}", text)
    run_of([job], running=[]).check_and_claim()
    with pytest.raises(InputError, match=name):
        run_of([job]).check_and_claim()


@pytest.mark.parametrize(
    "sort",
    [
        lambda: Path(CROP).unlink(),
        lambda: Path(CROP).rename("results/d/false-alarms/true.png"),
        lambda: write("results/d/false-alarms/boxes.csv", "one row!"),
    ],
    ids=["deleted", "moved", "edited"],
)
def test_false_alarms_that_were_sorted_in_place_stop_the_run(sort):
    job = Job("export", ["results/d/false-alarms"]).run(CROP, "results/d/false-alarms/boxes.csv")
    sort()
    with pytest.raises(InputError, match="false-alarms"):
        run_of([job]).check_and_claim()
    shutil.move("results/d/false-alarms", "sorted")
    run_of([job]).check_and_claim()


def test_a_result_that_another_study_reads_is_not_replaced():
    job = Job("export", ["results/d/false-alarms"]).run(CROP)
    fingerprints.fingerprint("results/d/false-alarms/crops")
    with pytest.raises(InputError, match="is an input of one study"):
        run_of([job]).check_and_claim()


def test_what_a_killed_job_left_is_its_own():
    job = Job("choose", ["results/d/models"])
    Entry.of_job(job).claim(job.output)
    write("results/d/models/half.npz")
    assert not list(run_of([job])._work_of_users(job))


@pytest.mark.parametrize("foreign", ["models/mine.npz", "false-alarms/true/000.png"])
def test_the_first_release_s_results_are_its_own_but_not_what_users_added(foreign):
    write("results/d/logs/audit_photos.log", "2027-01-04 18:49:59,599 audit, threads=1, with {}")
    for file in (CROP, "results/d/models/hog.npz", "results/d/work/scorers/hog/round0.npz"):
        write(file)
    write(f"results/d/{foreign}")
    jobs = [Job("choose", ["results/d/models", "results/d/false-alarms"])]
    with pytest.raises(InputError) as error:
        run_of(jobs).check_and_claim()
    assert [line.strip() for line in str(error.value).splitlines()[1:-1]] == [
        f"results/d/{foreign}"
    ]
    Path(f"results/d/{foreign}").unlink()
    run_of(jobs).check_and_claim()


def test_stale_files_of_the_first_release_go_and_the_user_s_look_alikes_stay():
    write("results/d/logs/audit_photos.log", "2027-01-04 18:49:59,599 audit, threads=1, with {}")
    write("results/d/figures/old/section.json", '{"source": "figures/old/roc.png"}')
    own = ["figures/old/roc.png", "tables/apply-clip.csv", "work/apply-clip.json"]
    own += [f"detections/test.{end}" for end in ("csv", "coco.json", "mot.txt")]
    users = ["figures/old/roc-2.png", "figures/for-my-thesis/roc.png", "frames/best/1.jpg"]
    users += ["tables/apply-clip-corrected.csv", "detections/test-corrected.csv"]
    for file in own + users:
        write(f"results/d/{file}")
    jobs = [Job("write_report", ["results/d/report.html"])]
    run_of(jobs).check_and_claim()
    run_of(jobs).remove_stale_files()
    assert [file for file in own + users if Path("results/d", file).exists()] == users


def test_another_config_s_study_of_the_same_name_is_kept():
    job = Job("choose", ["results/d/model.npz"])
    run_of([job]).check_and_claim()
    job.run()
    with pytest.raises(InputError, match=r"the study 'd' in mine\.yaml"):
        run_of([job], config="other.yaml").check_and_claim()
    Path("mine.yaml").unlink()
    with pytest.raises(InputError, match="Rename the study"):
        run_of([job], config="other.yaml", data="other photos").check_and_claim()
    run_of([job], config="renamed.yaml").check_and_claim()


def finish_study(folder, configs, data):
    write(folder / "model.npz")
    Origin.of(configs, folder, data).save(folder)


def test_two_projects_that_share_their_results_are_told_apart(tmp_path, monkeypatch):
    folder, config = tmp_path / "results/d", Path("config.yaml")
    for project in ("first", "second"):
        write(f"{project}/config.yaml", "studies: [{name: d}]")
    monkeypatch.chdir(tmp_path / "first")
    finish_study(folder, [config], ["photos"])
    monkeypatch.chdir(tmp_path / "second")
    with pytest.raises(InputError, match=r"in \.\./first/config\.yaml"):
        Origin.of([config], folder, ["photos"]).check_may_replace(folder)


def test_a_study_may_move_out_of_a_config_that_still_holds_its_letters():
    folder = Path("results/d")
    finish_study(folder, [Path("old.yaml")], ["photos"])
    write("old.yaml", "studies: [{name: d-2, task: detect}]")
    Origin.of([Path("new.yaml")], folder, ["photos"]).check_may_replace(folder)


def test_a_study_in_the_checkout_s_own_config_is_kept_unless_it_is_the_demo():
    folder = Path("results/d")
    other = Origin.of([Path("other.yaml")], folder, ["other photos"])
    finish_study(folder, [], ["results/demo-data/walkers"])
    other.check_may_replace(folder)
    finish_study(folder, [], ["photos"])
    Origin.of([], folder, ["more photos"]).check_may_replace(folder)
    with pytest.raises(InputError, match="Rename the study"):
        other.check_may_replace(folder)


def test_files_that_change_during_a_run_fail_it_even_if_put_back():
    write("photos/a.jpg", "whole")
    audit = Job("audit", ["results/d/a.json"], files=[fingerprints.fingerprint("photos")]).run()
    scan = Job("scan", ["results/d/scan.npz"], reads=audit.output).run()
    other = Job("other", ["results/d/other.npz"]).run()
    run = run_of([audit, scan, other], running=[scan, other])
    run.check_data_held_still()
    write("photos/a.jpg", "half")
    write("photos/a.jpg", "whole")
    os.utime("photos/a.jpg", (1, 1))
    with pytest.raises(InputError, match=r"changed during the run:\n  photos/a\.jpg"):
        run.check_data_held_still()
    assert [Path(job.output[0]).exists() for job in run.jobs] == [True, False, True]


def test_new_permissions_or_a_backup_s_links_do_not_fail_a_run():
    write("photos/a.jpg", "cat")
    snapshot, status = fingerprints.Snapshot.take("photos"), Path("photos/a.jpg").stat()
    Path("photos/a.jpg").chmod(0o600)
    os.link("photos/a.jpg", "backup.jpg")
    assert snapshot.changed_files() == []
    write("photos/a.jpg", "dog")
    os.utime("photos/a.jpg", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert snapshot.changed_files() == [Path("photos/a.jpg")]


def test_a_test_photo_that_changes_in_a_shared_folder_spoils_no_training():
    write("photos/trained.jpg", "cat")
    write("photos/tested.jpg", "dog")
    audit = Job("audit", ["results/d/a"], files=[fingerprints.fingerprint("photos", {"tested"})])
    scan = Job("scan", ["results/d/b"], files=[fingerprints.fingerprint("photos")])
    run = run_of([audit.run(), scan.run()])
    write("photos/tested.jpg", "half a dog")
    with pytest.raises(InputError, match=r"tested\.jpg"):
        run.check_data_held_still()
    assert [Path(job.output[0]).exists() for job in run.jobs] == [True, False]


def test_a_fingerprint_follows_the_bytes_and_not_the_times():
    def fingerprint():
        for file in Path("photos").iterdir():
            os.utime(file, (1, 1))
        return fingerprints.Snapshot.take("photos").fingerprint

    write("photos/a.jpg", "cat")
    write("photos/b.jpg", "dog")
    first = fingerprint()
    write("photos/a.jpg", "cat")
    assert fingerprint() == first
    for old, new in ("ac", "ba", "cb"):
        Path(f"photos/{old}.jpg").rename(f"photos/{new}.jpg")
    assert fingerprint() != first


def test_a_new_release_of_a_library_changes_the_digest_of_the_jobs_that_use_it(monkeypatch):
    write("pca.py", "from hoglab.features.pca import Pca")
    write("page.py", "from hoglab.reporting.pages import write_page")
    before = [digests.code_digest(Path(name)) for name in ("pca.py", "page.py")]
    installed = digests._version
    assert installed("numpy") and installed("cv2") and installed("sklearn")
    monkeypatch.setattr(digests, "_version", lambda name: installed(name) + "+" * (name == "numpy"))
    after = [digests.code_digest(Path(name)) for name in ("pca.py", "page.py")]
    assert (after[0] != before[0], after[1] != before[1]) == (True, False)


def test_through_the_workflow(tmp_path, run_workflow):
    """A foreign page stops the run; a removed model goes; the front page follows one study."""
    write_stripes(tmp_path / "photos", count=12)
    study = {"name": "d", "task": "classify", "train": "photos", "features": ["tiny"], "folds": 2}
    write("results/report.html")
    done = run_workflow(tmp_path, [study | {"classifiers": ["knn"]}], check=False)
    assert done.returncode and "results/report.html" in done.stdout
    assert Path("results/report.html").read_text() == "the user's"
    assert not Path("results/d").exists()

    Path("results/report.html").unlink()
    done = run_workflow(tmp_path, [study | {"classifiers": ["knn"]}], "--until", "load_samples")
    assert "The report is at" not in done.stdout and not Path("results/report.html").exists()
    done = run_workflow(tmp_path, [study | {"classifiers": ["knn"]}])
    assert "The report is at" in done.stdout
    assert "tiny/knn" in Path("results/report.html").read_text()
    write("results/d/models/tiny/mine.npz")
    run_workflow(tmp_path, [study | {"classifiers": ["bayes"]}], "d")
    assert not list(Path("results").rglob("*knn*"))
    assert Path("results/d/models/tiny/mine.npz").exists()
    page = Path("results/report.html").read_text()
    assert "tiny/bayes" in page and "tiny/knn" not in page
