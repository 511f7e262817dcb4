"""Views of a result: for the terminal, a notebook, a browser or a thesis."""
