"""Feature selection with scores you can trust, and all the reducts of a table.

The public names are listed in ``__init__.pyi`` and imported on first use, so that a command pays
only for the libraries it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
