from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io

from hoglab.data.formats.matlab import read_variable
from hoglab.data.tables import write_table
from hoglab.data.vectors import read_labelled_vectors, read_vectors
from hoglab.datasets.vector_sources import check_column_order, read_vector_source
from hoglab.errors import InputError
from matlab_files import add_object, save_mat

MATRIX = np.array([[0.5, -1.25, 3], [1.125, 0, 2e-3], [7, 8, 9], [0, 1, 2]], np.float32)
LABELS = ["cat", "cat", "=dog", "=dog"]


@pytest.mark.parametrize("version", ["5", "7.3"])
def test_matlab_versions(tmp_path, version):
    path = save_mat(tmp_path / "a.mat", {"x_25x50": MATRIX, "y": LABELS, "z": [[1.0]]}, version)
    assert np.array_equal(read_vectors(path, "x*"), MATRIX)
    assert read_labelled_vectors(path, "y", "x*")[1] == LABELS
    with pytest.raises(InputError, match=r"holds x_25x50, y, z\. Name one"):
        read_vectors(path)
    with pytest.raises(InputError, match="not a matrix"):
        read_vectors(path, "z")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=r"a\.mat cannot be read"):
        read_vectors(path, "x*")


def test_files_that_matlab_itself_wrote():
    folder = Path(scipy.io.__file__).parent / "matlab" / "tests" / "data"
    if not folder.is_dir():
        pytest.skip("this SciPy comes without its sample files")
    old, new = (folder / f"test{kind}_7.4_GLNX86.mat" for kind in ("double", "hdf5"))
    assert read_vectors(new).shape == (1, 9)
    assert np.array_equal(read_vectors(old), read_vectors(new))
    structs = read_variable(folder / "teststructarr_7.4_GLNX86.mat", "teststructarr")
    assert structs[1] == {"one": "number 1", "two": "number 2"}


def test_numpy_files(tmp_path):
    np.savez(tmp_path / "a.npz", X=MATRIX, y=[1.0, 1, -1, -1])
    np.save(tmp_path / "a.npy", MATRIX)
    matrix, labels = read_labelled_vectors(tmp_path / "a.npz", "y")
    assert np.array_equal(matrix, read_vectors(tmp_path / "a.npy"))
    assert labels == ["1", "1", "-1", "-1"]
    np.savez(tmp_path / "objects.npz", X=np.array([{}], object))
    with pytest.raises(InputError, match="Python objects"):
        read_vectors(tmp_path / "objects.npz")


@pytest.mark.parametrize("columns", [None, ["f 1", "f 2", "f 3"]])
@pytest.mark.parametrize("title", ["", "Features, 2026\n\n"])
@pytest.mark.parametrize(
    "options",
    [
        {"index": False},
        {"index": True},
        {"index": False, "sep": ";", "decimal": ",", "lineterminator": "\r\n\r\n"},
        {"index": False, "sep": "\t"},
    ],
)
def test_tables_as_they_are_saved(tmp_path, columns, title, options):
    table, path = pd.DataFrame(MATRIX, columns=columns), tmp_path / "a.csv"
    path.write_text(title + table.to_csv(**options), encoding="utf-8-sig")
    assert np.array_equal(read_vectors(path), MATRIX)
    path.write_text(title + table.assign(Label=LABELS).to_csv(**options))
    matrix, labels = read_labelled_vectors(path, "label")
    assert np.array_equal(matrix, MATRIX)
    assert labels == LABELS


@pytest.mark.parametrize("delimiter", [",", " "])
def test_tables_without_a_header(tmp_path, delimiter):
    np.savetxt(tmp_path / "a.txt", MATRIX, delimiter=delimiter)
    assert np.array_equal(read_vectors(tmp_path / "a.txt"), MATRIX)


def test_written_tables_hold_no_formulas_and_read_back(tmp_path):
    write_table(pd.DataFrame(MATRIX).assign(label=LABELS), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().endswith("0.0,1.0,2.0,'=dog\n")
    assert read_labelled_vectors(tmp_path / "a.csv", "label")[1] == LABELS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n3,", "line 3: expected a number, found ''"),
        ("a,b\n1,\n3,4", "line 2: expected a number, found ''"),
        ("a,b\n1,nan\n3,4", "line 2: expected a number, found 'nan'"),
        ("a,b\nnan,nan\n3,4", "line 2: expected a number, found 'nan'"),
        ("a,b\n1,2\n3,4,5", "line 3 has 3 cells, not 2"),
        ("a;b\n1.234;2,5", "'1.234' may be a fraction or thousands"),
        ("a,b\n", "no row of numbers"),
    ],
)
def test_table_faults(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "a.csv")


def test_nan_and_oversized_variables(tmp_path):
    save_mat(tmp_path / "a.mat", {"x": np.where(MATRIX == 8, np.nan, MATRIX)})
    with pytest.raises(InputError, match="nan in row 3, column 2"):
        read_vectors(tmp_path / "a.mat")
    with h5py.File(tmp_path / "b.mat", "w") as file:
        file.create_dataset("x", (10**5, 10**5), float, chunks=(10, 10))
    with pytest.raises(InputError, match="over the limit"):
        read_vectors(tmp_path / "b.mat")


def by_class(path):
    return {name: {"file": path, "variable": name} for name in ("ped", "garb")}


@pytest.mark.parametrize("label_column", [True, False])
def test_pixels_are_column_major_and_labels_never_features(tmp_path, label_column):
    images = np.random.default_rng(0).integers(0, 256, (6, 4, 2), np.uint8)
    rows = np.array([image.ravel("F") for image in images], float)
    rows = np.column_stack([np.repeat([-1, 1], 3), rows]) if label_column else rows
    path = save_mat(tmp_path / "a.mat", {"garb": rows[:3], "ped": rows[3:]})
    source = {"vectors": {"grey": by_class(path)}, "pixels": {"feature": "grey", "size": [2, 4]}}
    classes, matrices, pictures = read_vector_source(source)
    assert classes == ["garb"] * 3 + ["ped"] * 3
    assert np.array_equal(pictures, images)
    assert np.allclose(matrices["grey"], images.reshape(6, 8) / 255)


def test_features_must_list_the_same_samples(tmp_path):
    first = save_mat(tmp_path / "a.mat", {"garb": MATRIX[:2], "ped": MATRIX[2:]})
    second = save_mat(tmp_path / "b.mat", {"garb": MATRIX[:3], "ped": MATRIX[3:]})
    with pytest.raises(InputError, match="same samples in the same order"):
        read_vector_source({"vectors": {"a": by_class(first), "b": by_class(second)}})


def test_tables_must_agree_in_the_order_of_their_columns(tmp_path):
    def source(name, header):
        (tmp_path / name).write_text(f"{header}\n1,2,3\n")
        return {"vectors": {"shape": {"file": tmp_path / name, "labels": "label"}}}

    check_column_order([source("a.csv", "x,y,label"), source("b.csv", "Label,X,Y")])
    with pytest.raises(InputError, match=r"b\.csv has other columns than .*a\.csv"):
        check_column_order([source("a.csv", "x,y,label"), source("b.csv", "y,x,label")])


def test_the_delft_label_file_is_checked(shared_data, tmp_path):
    path = save_mat(tmp_path / "a.mat", dict.fromkeys(("garb", "ped"), np.ones((500, 2))))

    def source(split):
        variables = {name: f"{name}_{split}_labels" for name in ("ped", "garb")}
        check = {"file": shared_data / "delft-lab/data_labels.mat", "variables": variables}
        return {"vectors": {"a": by_class(path)}, "check_labels": check}

    assert read_vector_source(source("test"))[1]["a"].shape == (1000, 2)
    with pytest.raises(InputError, match=r"1500 labels .* has 500 rows"):
        read_vector_source(source("train"))


def test_a_column_of_labels_is_never_a_feature(tmp_path):
    (tmp_path / "ped.csv").write_text("width,height,Label\n2,3,1\n4,5,1\n")
    assert read_vectors(tmp_path / "ped.csv").tolist() == [[2, 3], [4, 5]]


def test_tables_with_partly_other_columns_are_refused(tmp_path):
    (tmp_path / "train.csv").write_text("a,b,c,label\n1,2,3,x\n")
    (tmp_path / "test.csv").write_text("b,a,d,label\n2,1,3,x\n")
    tables = [{"file": tmp_path / name, "labels": "label"} for name in ("train.csv", "test.csv")]
    with pytest.raises(InputError, match="has other columns than"):
        check_column_order({"vectors": {"f": table}} for table in tables)


@pytest.mark.parametrize("name", ["a.npz", "a.npy", "5.mat", "7.3.mat"])
def test_the_limit_counts_values_and_not_bytes(tmp_path, monkeypatch, name):
    path, small_values = tmp_path / name, np.zeros((100, 10), np.uint8)
    if path.suffix == ".mat":
        save_mat(path, {"x": small_values}, path.stem)
    else:
        (np.savez_compressed if path.suffix == ".npz" else np.save)(path, small_values)
    assert read_vectors(path).shape == (100, 10)
    monkeypatch.setattr("hoglab.data.formats.matlab.MAX_VALUES", 999)
    with pytest.raises(InputError, match="over the limit of 999 values"):
        read_vectors(path)


@pytest.mark.parametrize("version", ["5", "7.3"])
def test_matlab_objects_are_refused_only_when_asked_for(tmp_path, version):
    path = save_mat(tmp_path / "a.mat", {"x": MATRIX}, version)
    add_object(add_object(path, "names", "string"), "notes", "table")
    assert np.array_equal(read_vectors(path), MATRIX)
    with pytest.raises(InputError, match=r"'names', is a MATLAB string.*cellstr"):
        read_labelled_vectors(path, "names")
    with pytest.raises(InputError, match=r"is a MATLAB table.*table2array"):
        read_vectors(path, "notes")


def test_a_faulty_cell_is_named_with_its_column(tmp_path):
    (tmp_path / "a.csv").write_text('a,b,label\n1,"1,234.5",cat')
    with pytest.raises(InputError, match=r"Column 'b' .* line 2.*thousands separators"):
        read_labelled_vectors(tmp_path / "a.csv", "label")
