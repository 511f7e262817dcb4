"""``python -m secim``."""

from secim.cli import main

main()
