"""From cells of text to typed columns, by one set of rules for files and frames.

The names that readers use, as ``secim.cells``, are listed in ``__init__.pyi``.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
