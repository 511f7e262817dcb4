"""Table readers, one for each format.

A format's parser imports Polars, so its reader imports the parser on first use. `layout` and
`trimming` find the table in delimited text and in sheets alike.
"""

import secim
from secim_plugins.readers.arff import Arff
from secim_plugins.readers.csv import Csv, Uci
from secim_plugins.readers.excel import Excel
from secim_plugins.readers.libsvm import Libsvm
from secim_plugins.readers.matlab import Matlab
from secim_plugins.readers.parquet import Parquet
from secim_plugins.readers.statistical import SPSS, Stata


@secim.hookimpl
def secim_readers() -> list[type[secim.Reader]]:
    return secim.Reader.among(globals())
