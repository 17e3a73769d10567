"""From a data set as it was downloaded to its sources: photos and labels, split by split."""

from hoglab.datasets.layouts.layout import Layout, Source
from hoglab.datasets.layouts.public import expected_layout
from hoglab.datasets.layouts.search import find_layout

__all__ = ["Layout", "Source", "expected_layout", "find_layout"]
