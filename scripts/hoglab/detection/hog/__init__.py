"""The `hog` scorer: a template of HOG cells under any classifier."""
