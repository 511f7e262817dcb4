"""The options that several readers share."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, NonNegativeInt

import secim


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"{name!r} is no known encoding, such as cp1254 or utf-16") from None
    return name


Encoding = Annotated[
    Annotated[str, AfterValidator(_text_encoding)] | None,
    Field(description="The file's encoding. By default, it is detected."),
]


class HeaderSniffingReader(secim.TextCellReader):
    """Reads a format that does not mark where its table starts."""

    expects_header: ClassVar[bool] = True

    header: bool | None = Field(
        None, description="Whether the first row names the columns. By default, as the rows show."
    )
    skip_rows: NonNegativeInt | None = Field(
        None, description="Lines above the table. By default, titles and comments are skipped."
    )
