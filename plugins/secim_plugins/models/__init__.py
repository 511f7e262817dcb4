"""The built-in models, one family a package."""
