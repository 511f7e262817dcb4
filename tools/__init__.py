"""Scripts for working on secim, which the wheel leaves out."""
