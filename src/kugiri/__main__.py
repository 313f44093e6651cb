"""`python -m kugiri`."""

from kugiri.cli import main

if __name__ == "__main__":
    main()
