"""From cells of text to typed columns, by one set of rules for files and frames.

A reader puts its cells in a `Grid`, and hands that to `typed`. The public names are listed in
``__init__.pyi`` and imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
