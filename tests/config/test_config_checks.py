import re

import pytest
import yaml

from hoglab.errors import InputError
from hoglab.workflow.config.loading import load_config


def study_from(tmp_path, text):
    (tmp_path / "photos").mkdir()
    (tmp_path / "results/s/figures").mkdir(parents=True)
    (tmp_path / "a.csv").touch()
    study = yaml.safe_load("{name: s, task: classify, train: {images: photos}}")
    given = {"data_dir": str(tmp_path), "studies": [study | yaml.safe_load(text)]}
    return load_config(given, str(tmp_path / "results"))[0].studies[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clasifiers: {}", "unknown key 'clasifiers'. Did you mean 'classifiers'?"),
        ("train: {imags: photos}", "studies[0].train: unknown key 'imags'. Did you mean 'images'?"),
        ("train: {images: fotos}", "Did you mean 'photos'?"),
        ("task: clasify", "Did you mean 'classify'?"),
        ("features: {hog: {cel: 4}}", "hog: unknown key 'cel'. Did you mean 'cell'?"),
        ("features: {hogg: {}}", "unknown kind 'hogg'. Did you mean 'hog'?"),
        ("features: {words: {sift: {stepp: 4}}}", "Did you mean 'step'?"),
        ("classifiers: {svm: {C: -1}}", "svm: C: Input should be greater than 0"),
        ("classifiers: {svm: {C: .nan}}", "svm: C: Input should be a finite number"),
        ("classifiers: {svm: {kernel: rfb}}", "'rbf'"),
        ("classifiers: {gmm: {sweep: {K: [1, 0]}}}", "gmm: sweep: K: Input should be greater"),
        ("classifiers: {svm: {sweep: {gama: [1]}}}", "Did you mean 'gamma'?"),
        ("classifiers: {svm: {features: [sceen]}}", "Did you mean 'scene'?"),
        ("fusion: {members: [hog/svm, scene/svn]}", "Did you mean 'scene/svm'?"),
        ("features: {all: {kind: combined, parts: [a, b]}}", "define 'a' above it"),
        ("name: ../outside", "becomes a file name"),
        ("features: {../x: {kind: hog}}", "becomes a file name"),
        ("positive: yes", "Put it in quotes"),
        ("train: {images: photos, class: cat}", "`class` goes with `boxes`"),
        ("train: {vectors: {a: a.csv}}\nfeatures: [hog]", "hog: this feature needs images"),
        ("test: {vectors: {a: a.csv}}", "test: give it `images`"),
        ("train: .", "the results would be written into the input"),
        ("train: results/s/figures", "is among this study's results"),
        ("folds: 1", "studies[0].folds: Input should be greater than or equal to 2"),
    ],
)
def test_a_fault_is_named_with_its_remedy(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        study_from(tmp_path, text)


def test_exponents_are_numbers_and_letter_case_is_free(tmp_path):
    study = study_from(
        tmp_path, "Classifiers: {SVM: {c: 1e-3, Kernel: RBF, Sweep: {c: [1e-2, 1E2]}}}"
    )
    entry = study.classifiers["SVM"]
    assert (entry.component.C, entry.component.kernel) == (0.001, "rbf")
    assert entry.sweep == {"C": [0.01, 100]}


def test_a_nested_setting_is_swept_by_its_dotted_name(tmp_path):
    study = study_from(tmp_path, "features: {words: {sift: {step: 4}, sweep: {sift.step: [4, 8]}}}")
    variants = study.features["words"].variants("words")
    found = [(name, feature.sift.step) for _, _, name, feature in variants]
    assert found == [("words", 4), ("words@sift.step=8", 8)]


def test_a_blank_value_is_the_default_unless_null_has_a_meaning(tmp_path):
    study = study_from(tmp_path, "description:\naugment:\nmax_side:")
    assert (study.description, study.augment, study.max_side) == ("", 0, None)


def test_optional_and_listed_words_come_in_any_letter_case(tmp_path):
    study = study_from(
        tmp_path, "metric: AUC\nfusion: {members: [hog/svm, scene/svm], rules: [Max]}"
    )
    assert (study.metric, study.fusion.rules) == ("auc", ["max"])
