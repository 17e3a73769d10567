"""Using a saved model on unlabelled inputs: shared by the commands and the workflow."""
