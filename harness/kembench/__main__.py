"""`python -m kembench`."""

from kembench.cli import main

main()
