"""Users' text, made safe to show."""


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would obey instead of showing.

    >>> printable("yaş\x1b[2J")
    'yaş\\x1b[2J'
    """
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
