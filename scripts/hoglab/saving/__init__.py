"""What `model_file` is made of: the saved tree, its checks, and the migration of format 1."""
