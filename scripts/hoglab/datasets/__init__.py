"""The data set of a study, for both tasks: checked, grouped, split and sharded."""
