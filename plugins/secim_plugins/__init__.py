"""The built-in components. They arrive through entry points, like any other plugin."""
