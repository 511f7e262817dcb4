"""The built-in selectors, one family a package."""
