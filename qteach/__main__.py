"""`python -m qteach` is the `qteach` command."""

from qteach.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
