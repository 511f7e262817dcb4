"""Table readers."""

import secim
from secim_plugins.readers.delimited import Csv


@secim.hookimpl
def secim_readers() -> list[type[secim.Reader]]:
    return secim.Reader.among(globals())
