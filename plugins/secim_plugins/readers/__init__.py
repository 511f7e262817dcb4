"""Table readers."""

import secim
from secim_plugins.readers.arff import Arff
from secim_plugins.readers.delimited import Csv, Uci
from secim_plugins.readers.excel import Excel
from secim_plugins.readers.parquet import Parquet


@secim.hookimpl
def secim_readers() -> list[type[secim.Reader]]:
    return secim.Reader.among(globals())
