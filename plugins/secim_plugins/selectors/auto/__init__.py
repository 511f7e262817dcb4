"""The default selector."""

import secim
from secim_plugins.selectors.auto.selector import Auto


@secim.hookimpl
def secim_selectors() -> list[type[secim.Selector]]:
    return [Auto]
