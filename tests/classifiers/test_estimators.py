"""Every classifier is a scikit-learn estimator, and so is one that a user writes."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from hoglab.classifiers import KINDS
from hoglab.classifiers.base import Classifier
from hoglab.classifiers.bayes import NaiveBayes
from hoglab.classifiers.boosting import BoostedTrees
from hoglab.classifiers.gmm import GaussianMixtures
from hoglab.classifiers.svm import Svm
from hoglab.component import build


@dataclass(kw_only=True, eq=False)
class NearestMean(Classifier):
    def learn(self, vectors, labels):
        self.means_ = np.array([vectors[labels == k].mean(axis=0) for k in range(labels.max() + 1)])

    def decide(self, vectors):
        distances = np.linalg.norm(vectors[:, None] - self.means_, axis=2)
        return distances[:, 0] - distances[:, 1] if len(self.means_) == 2 else -distances


QUICK = {"boosting": {"trees": 12}}
CLASSIFIERS = [
    *(build("classifiers", {"kind": kind, **QUICK.get(kind, {})}) for kind in KINDS),
    Svm(kernel="rbf", multiclass="one-against-one", balanced=True),
    NearestMean(),
]
VECTORS, LABELS = make_classification(400, 6, n_informative=4, n_redundant=0, random_state=0)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda each: type(each).__name__)
def test_scikit_learns_checks_pass(classifier):
    check_estimator(classifier)


@pytest.mark.parametrize("names", [["moss", "fern"], [-1, 1]])
def test_a_grid_search_over_a_pipeline_takes_any_labels(names):
    labels = np.array(names)[LABELS]
    pipeline = make_pipeline(StandardScaler(), Svm(kernel="rbf"))
    search = GridSearchCV(pipeline, {"svm__C": [1e-6, 10]}, scoring="neg_log_loss")
    assert search.fit(VECTORS, labels).best_params_ == {"svm__C": 10}
    assert np.mean(search.predict(VECTORS) == labels) > 0.9


@pytest.mark.parametrize(
    "classifier", [NaiveBayes(), GaussianMixtures(K=1, pca=None), BoostedTrees(trees=20)], ids=repr
)
def test_the_units_of_columns_change_no_label(classifier):
    expected = classifier.fit(VECTORS, LABELS).predict(VECTORS)
    scaled = VECTORS * 2.0 ** np.array([-10, 0, 20, 0, 5, -3])
    assert classifier.fit(scaled, LABELS).score(scaled, expected) > 0.98
