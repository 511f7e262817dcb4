"""The answer to a question about reducts, as JSON and as text for a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from secim.errors import join_names
from secim.reducts.results import Answer, ColumnSets, ReductCheck, Reducts
from secim.text import printable

_SETS_SHOWN = 10
_NAMES_SHOWN = 60
_COUNTS_SHOWN = 12
_STOPS = {"limit": "the limit", "timeout": "the timeout", "interrupt": "Ctrl-C"}


def as_json(answer: Answer, seconds_reading: float) -> dict[str, Any]:
    """The answer as one object. What does not apply, or is not known, is None."""
    document: dict[str, Any] = {
        "format": 1,
        "target": answer.target,
        "clauses": answer.clauses,
        "core": answer.core,
        "count": None,
        "complete": answer.complete,
        "shortest_size": None,
        "reducts": None,
        "cross_check": "skipped",
        "seconds": {"read": seconds_reading, **answer.seconds},
        "stopped": answer.stopped,
        "conflicts": answer.conflicts,
        "route": answer.route,
    }
    if isinstance(answer, Reducts):
        keys = (
            "count shortest_size reducts cross_check by_size by_column cost lower_bound stability"
        )
        document.update({key: getattr(answer, key) for key in keys.split()})
    elif isinstance(answer, ColumnSets):
        document["clause_list"] = None if answer.listing is None else list(answer)
    elif isinstance(answer, ReductCheck):
        document["check"] = {
            "reduct": bool(answer) if answer.discerns is not None else None,
            "discerns": answer.discerns,
            "redundant": answer.redundant,
            "witness": answer.witness and [row + 1 for row in answer.witness],
            "missed": answer.missed,
        }
    return document


def as_text(answer: Answer, noun: str, out: Path | None) -> str:
    """A summary and the first few sets. `noun` says what they are, such as "shortest reduct"."""
    facts = dict(_table_facts(answer))
    if isinstance(answer, ColumnSets):
        facts.update(_counts(answer, noun))
    if isinstance(answer, Reducts):
        facts.update(_proof(answer))
    if answer.stopped:
        facts["Incomplete"] = f"stopped by {_STOPS[answer.stopped]}"
    if out:
        facts["Written to"] = str(out)
    width = max(map(len, facts), default=0)
    lines = [f"{label:{width}}  {fact}" for label, fact in facts.items()]
    if isinstance(answer, ReductCheck) and answer.discerns is not None:
        lines += ["", _check(answer)]
    elif isinstance(answer, ColumnSets) and answer.listing is not None and answer.count:
        lines += ["", *_first_sets(answer)]
    return "\n".join(map(printable, lines))


def _table_facts(answer: Answer) -> Iterator[tuple[str, str]]:
    if answer.target is not None:
        yield "Target", answer.target
    if answer.conflicts:
        other = "another row" if answer.target is None else "a row of another class"
        yield "Conflicts", f"{answer.conflicts:,} rows match {other} in every column"
    if answer.clauses is not None:
        yield "Clauses", f"{answer.clauses:,}"
    if answer.core is not None:
        yield "Core", _names(answer.core, "none")


def _counts(sets: ColumnSets, noun: str) -> Iterator[tuple[str, str]]:
    yield f"{noun[0].upper()}{noun[1:]}s", f"{sets.count:,}" + (" so far" if sets.stopped else "")
    if sets.count > 1:
        yield "By size", _pairs(sets.by_size)
        held = sorted(sets.by_column.items(), key=lambda entry: -entry[1])
        yield "By column", _pairs({name: count for name, count in held if count})


def _proof(reducts: Reducts) -> Iterator[tuple[str, str]]:
    cost, lower = reducts.cost, reducts.lower_bound
    if lower is not None:
        if cost is None:
            yield "Optimum", f"at least {lower:g}"
        elif lower < cost:
            yield "Optimum", f"not proved: at least {lower:g}, at most {cost:g}"
        else:
            yield "Optimum", f"{cost:g}, proved"
    if reducts.cross_check == "passed":
        yield "Cross-check", "passed"


def _first_sets(sets: ColumnSets) -> Iterator[str]:
    if isinstance(sets, Reducts) and sets.stability is not None:
        for share, names in zip(sets.stability[:_SETS_SHOWN], sets, strict=False):
            yield f"  {share:4.0%}  {_names(names)}"
    else:
        yield from (f"  {_names(names)}" for names in sets.smallest(_SETS_SHOWN))
    if sets.count > _SETS_SHOWN:
        yield f"  ... and {sets.count - _SETS_SHOWN:,} more, which --out FILE or --json gives"


def _check(check: ReductCheck) -> str:
    if check.redundant:
        return f"Not a reduct: it discerns, but could spare any one of {_names(check.redundant)}"
    if check.witness:
        first, second = (row + 1 for row in check.witness)
        rows = f"data rows {first} and {second}"
        return f"Not a reduct: {rows} must be told apart, but differ only in {_names(check.missed)}"
    if check.missed:
        return f"Not a reduct: it misses the clause {_names(check.missed)}"
    return "A reduct: it discerns all that the table does, and can spare no column"


def _names(names: Iterable[str], none: str = "(no columns)") -> str:
    return join_names(map(_quoted, names), _NAMES_SHOWN) or none


def _pairs(counts: Mapping[Any, int]) -> str:
    return join_names((f"{_quoted(str(key))} ({n:,})" for key, n in counts.items()), _COUNTS_SHOWN)


def _quoted(name: str) -> str:
    return name if name and name == name.strip() and "," not in name else repr(name)
