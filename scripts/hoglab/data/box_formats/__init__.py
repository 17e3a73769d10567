"""One reader for each annotation format. All give `Record`s in the one box convention."""
