"""The spec language: its schema, and loading a spec from TOML or from a dict."""
