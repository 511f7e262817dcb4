"""What the XML of an .xlsx or .xlsm workbook holds that fastexcel does not report."""

import re
import zipfile
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import secim

UNSAVED_FORMULA = re.compile(rb"(?:</f>|<f(?: [^>]*)?/>)\s*(?:<v\s*/>|<v></v>)?\s*</c>")
COMPUTED_FORMULA = re.compile(rb"</f>\s*<v>(?!0?</v>)")
MERGED = re.compile(rb'<mergeCell ref="([A-Z]+[0-9]+:[A-Z]+([0-9]+))"')
RESAVE = "Open the workbook in a spreadsheet program, and save it"
_CELLS_SHOWN = 3


def require_declared_sizes(path: Path) -> None:
    """One stray cell in a far corner would have fastexcel allocate billions of empty ones."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        secim.require_size(n_bytes=sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as part:
                    corner = re.search(rb'<dimension ref="\w+:([A-Z]+)([0-9]+)', part.read(4096))
                if corner:
                    letters = enumerate(reversed(corner[1]))
                    width = sum((letter - ord("@")) * 26**place for place, letter in letters)
                    secim.require_size(int(corner[2]), width)


def note_lost_values(path: Path, sheet: str, rows: range) -> None:
    """Name the formulas that have no saved value, and the merged cells among these rows."""
    xml = _xml_of(path, sheet)
    if b"</f>" in xml:
        _note_formulas(xml)
    if merged := [cells.decode() for cells, last in MERGED.findall(xml) if int(last) in rows]:
        secim.note(
            f"merged cells hold their value only in the first cell, and the others are read as "
            f"missing: {secim.join_names(merged, _CELLS_SHOWN)}. "
            "To give each the value, unmerge and fill them"
        )


def _note_formulas(xml: bytes) -> None:
    def tags(pattern: re.Pattern[bytes]) -> list[bytes]:
        starts = (xml.rfind(b"<c ", 0, match.start()) for match in pattern.finditer(xml))
        return [xml[start : xml.find(b">", start)] for start in starts]

    def names(tags: list[bytes]) -> str:
        cells = re.findall(rb' r="(\w+)"', b"".join(tags))
        return secim.join_names(map(bytes.decode, cells), _CELLS_SHOWN)

    # A formula whose result is empty text has the type "str".
    if unsaved := [tag for tag in tags(UNSAVED_FORMULA) if b't="str"' not in tag]:
        secim.note(f"formulas with no saved value are read as missing: {names(unsaved)}. {RESAVE}")
    elif not COMPUTED_FORMULA.search(xml) and (zeros := tags(re.compile(rb"</f><v>0</v>"))):
        secim.note(
            f"every formula's saved value is 0, as if none was computed: {names(zeros)}. {RESAVE}"
        )


def _xml_of(path: Path, sheet: str) -> bytes:
    """A sheet's XML, or nothing in another kind of workbook."""
    if not zipfile.is_zipfile(path):
        return b""
    with zipfile.ZipFile(path) as archive:
        parts = {PurePosixPath(name).name: name for name in archive.namelist()}
        if not {"workbook.xml", "workbook.xml.rels"} <= parts.keys():
            return b""
        book = ElementTree.fromstring(archive.read(parts["workbook.xml"]))
        links = ElementTree.fromstring(archive.read(parts["workbook.xml.rels"]))
        targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
        for entry in book.iterfind(".//{*}sheet"):
            if entry.get("name") == sheet:
                link = next(value for key, value in entry.items() if key.endswith("}id"))
                return archive.read(parts[targets[link]])
    return b""
