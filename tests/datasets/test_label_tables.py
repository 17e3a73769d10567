import numpy as np
import pytest

from detection.toy_photos import write_photos
from hoglab.data.images import write_image
from hoglab.errors import InputError
from hoglab.reporting.audit import show_checks
from hoglab.reporting.section import Section
from small_studies import load_photos, load_samples

SOURCE = {"images": "images", "labels": "labels.csv"}
ROWS = [(f"{n}.png", "sick" if n % 3 else "well", f"P{n // 4}") for n in range(48)]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "images").mkdir()
    for n, pixels in enumerate(np.random.default_rng(0).integers(0, 256, (48, 12, 12), np.uint8)):
        write_image(tmp_path / f"images/{n}.png", pixels)
    write_table(tmp_path / "labels.csv", "file,label,group", ROWS)
    return tmp_path


def write_table(path, header, rows, separator=","):
    path.write_text("\n".join([header, *(separator.join(map(str, row)) for row in rows)]))


def by_file(*parts):
    """The class and the fold of each file."""
    return {
        source.rpartition("/")[2]: (part.folds.classes[label], fold)
        for part in parts
        for source, label, fold in zip(
            part.sources, part.folds.labels, part.folds.fold, strict=True
        )
    }


def checks(audit, folder):
    section = Section("Samples", folder / "figures" / "samples")
    show_checks(section, audit, folder / "left-out.csv")
    return section


def test_a_table_gives_labels_and_keeps_each_group_in_one_fold(folder):
    found = by_file(*load_samples(folder, train=SOURCE)[:2])
    assert [found[file][0] for file, _, _ in ROWS] == [label for _, label, _ in ROWS]
    assert len({(group, found[file][1]) for file, _, group in ROWS}) == 12


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_study(folder):
    clean = by_file(*load_samples(folder, train=SOURCE)[:2])
    rows = [
        (group, f"C:\\scans\\images\\{file[:-4]}.JPG", f" {label}") for file, label, group in ROWS
    ]
    write_table(folder / "labels.csv", "Skin study;;\n;;\nPatient ID;File Name;dx", rows[::-1], ";")
    source = SOURCE | {"columns": {"label": "DX"}}
    assert by_file(*load_samples(folder, train=source)[:2]) == clean


def test_numbers_and_missing_values_as_pandas_writes_them(folder):
    rows = [(f"{n}.png", n % 2 if n < 9 else f"{n % 2}.0", f"{n // 2}.0") for n in range(40)]
    write_table(folder / "labels.csv", "file,label,group", [*rows, (40, 0, "NaN"), (41, "NA", 3)])
    samples, _, audit = load_samples(folder, train=SOURCE)
    assert samples.folds.classes == ["0", "1"]
    assert {item.given_group for item in audit.items} == {None, *map(str, range(20))}
    assert (str(folder / "images/41.png"), "its label is blank") in audit.left_out


def test_unlabelled_images_and_rows_without_an_image_are_listed(folder):
    write_table(folder / "labels.csv", "file,label", [("1.png", ""), ("gone.png", "well")])
    with (folder / "labels.csv").open("a") as table:
        table.writelines(f"\n{file},{label}" for file, label, _ in ROWS[2:])
    left_out = load_samples(folder, train=SOURCE)[2].unused()
    assert sorted(file.rpartition("/")[2] for file, _ in left_out) == ["0.png", "1.png", "gone.png"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,breed\n0.png,a", r"no column 'label'.*file, breed.*columns: \{label: NAME\}"),
        ("file,label\n0.png,a\n0.png,b", "line 3: '0.png' has an earlier row that differs"),
        ("file,label\n0.png,a,b", "line 2 has more cells than the header"),
        ("file,label\nx.png,a", "none of them is in"),
        ("file,label\n,a", "line 2 names no file"),
        ("file,label,Label\n0.png,a,b", "two columns 'label'"),
        ("file,label", "no row below its header"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(folder, text, message):
    (folder / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        load_samples(folder, train=SOURCE)


def test_a_group_cut_by_the_users_splits_is_reported_first(folder):
    write_table(folder / "labels.csv", "file,label,group", ROWS[:38])
    write_table(folder / "test.csv", "file,label,group", ROWS[38:])
    audit = load_samples(folder, train=SOURCE, test=SOURCE | {"labels": "test.csv"})[2]
    (finding,) = checks(audit, folder).findings  # Sharing a folder leaves nothing out.
    assert "cut 1 of your groups: 'P9', for one, is in train and test" in finding["text"]
    assert finding["warning"]


def test_the_report_claims_only_the_checks_that_were_made(folder):
    def text(**keys):
        return checks(load_samples(folder, train=SOURCE, **keys)[2], folder).blocks[0]["text"]

    assert "In the 48 under 48 px, turned or cropped copies may be missed" in text()
    assert text(near_duplicates=None) == "Samples were checked for identical copies only."


def test_a_detect_study_keeps_given_groups_together(tmp_path):
    write_photos(tmp_path / "photos", 40)
    write_table(tmp_path / "sites.csv", "file,group", [(n, f"site {n % 10}") for n in range(40)])
    train = {"images": "photos", "boxes": "photos.csv", "groups": "sites.csv"}
    data = load_photos(tmp_path, train=train)
    sets = data.training, data.validation["validation"], data.tests["test"]
    sites = [{int(photo.path.stem) % 10 for photo in one.photos} for one in sets]
    assert all(sites) and sum(map(len, sites)) == 10
    assert {photo.group for photo in sets[2].photos} == {f"site {site}" for site in sites[2]}


@pytest.mark.parametrize("file", ["deep.csv", "deep.npz"])
def test_vectors_join_images_by_file_name(folder, file):
    numbers = np.arange(47, 0, -1)
    write_table(folder / "deep.csv", "file,0,1", [(f"{n}.png", n, -n) for n in numbers])
    np.savez(folder / "deep.npz", x=np.c_[numbers, -numbers], files=[f"{n}.png" for n in numbers])
    samples, _, audit = load_samples(folder, train=SOURCE | {"vectors": {"deep": file}})
    own = [int(source.rpartition("/")[2][:-4]) for source in samples.sources]
    assert samples.tables["deep"].tolist() == [[n, -n] for n in own]
    assert samples.has_images
    assert [file for file, _ in audit.unused()] == [str(folder / "images/0.png")]


def test_a_group_column_among_vectors_is_no_feature(tmp_path):
    rows = [(n % 2, n // 4, n) for n in range(48)]
    write_table(tmp_path / "table.csv", "label,group,x", rows)
    samples, tests, _ = load_samples(tmp_path, train={"vectors": {"x": "table.csv"}})
    places = {
        (x // 4, fold)
        for part in (samples, tests)
        for (x,), fold in zip(part.tables["x"], part.folds.fold, strict=True)
    }
    assert len(places) == 12


def test_a_table_s_own_splits_are_followed_and_never_mixed_unasked(folder):
    rows = [(*row, "Train" if at < 36 else "test") for at, row in enumerate(ROWS)]
    write_table(folder / "labels.csv", "file,label,group,split", rows)
    with pytest.raises(InputError, match="has its own splits: Train, test"):
        load_samples(folder, train=SOURCE)
    sets = {split: SOURCE | {"split": split} for split in ("train", "test")}
    train, test = load_samples(folder, **sets)[:2]
    assert set(by_file(train)) == {f"{n}.png" for n in range(36)}
    assert set(by_file(test)) == {f"{n}.png" for n in range(36, 48)}
    assert len(by_file(*load_samples(folder, train=SOURCE | {"split": "all"})[:2])) == 48
