"""The examples that come with secim."""

from pathlib import Path

from secim.errors import InputError, unknown_name_message

EXAMPLES = {
    "ders": ("ders.toml", "ders-sizinti.toml", "gurultu.py", "data/ders.csv", "data/README.md"),
}
"""Each example's files under ``specs/``, with the spec to run first. A wheel holds copies."""


def example_files(name: str, folder: Path) -> dict[Path, bytes]:
    """An example's files, at their places in `folder`."""
    if name not in EXAMPLES:
        raise InputError(unknown_name_message("example", name, EXAMPLES))
    package = Path(__file__).parents[1]
    # An editable install has no copies, but runs from the checkout.
    specs = package / "specs" if (package / "specs").is_dir() else package.parents[1] / "specs"
    return {folder / file: (specs / file).read_bytes() for file in EXAMPLES[name]}
