"""Values as a spec or a command spells them."""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path


def toml_value(value: object) -> str:
    r"""A value as one line of printable TOML, which is therefore safe in a comment too.

    >>> print(toml_value({"use": "fixed", "columns": ["yaş", 'a "b"\n'], "on": True}))
    { use = "fixed", columns = ["yaş", "a \"b\"\n"], on = true }
    """
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_key(key)} = {toml_value(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    # JSON spells scalars as TOML does, but leaves some control characters bare.
    text = json.dumps(value, ensure_ascii=False, default=str)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else toml_value(key)


def shell_word(path: Path) -> str:
    """A path as one word of a command, which neither a shell nor the command will interpret.

    >>> shell_word(Path("-a b.toml"))
    "'./-a b.toml'"
    """
    text = path.as_posix()
    return shlex.quote(f"./{text}" if text.startswith("-") else text)
