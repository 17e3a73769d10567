"""`python -m hoglab`."""

from hoglab.cli import main

main(prog_name="hoglab")
