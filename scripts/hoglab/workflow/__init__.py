"""From a config to jobs: what each one reads, and what makes it run again."""
