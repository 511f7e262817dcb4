"""Files: their bytes, the types of their cells, and the rules for writing them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["cells"])
