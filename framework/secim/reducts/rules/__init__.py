"""Decision rules: conditions on a few columns that settle a row's class."""
