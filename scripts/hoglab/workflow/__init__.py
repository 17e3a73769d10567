"""From a config to jobs: its checks, each study's plan, and what makes a job run again."""
