"""The answer to a question about reducts, as JSON and as text for a terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from secim.data.kinds import Label
from secim.errors import join_names
from secim.reducts.results import (
    Answer,
    ColumnSets,
    Dependency,
    Estimate,
    ReductCheck,
    Reducts,
    Rules,
)
from secim.reducts.rules.rule import Rule
from secim.reducts.solving.estimate import Share
from secim.text import counted, label_of, printable

_SETS_SHOWN = 10
_RULES_SHOWN = 25
_NAMES_SHOWN = 60
_COUNTS_SHOWN = 12
_STOPS = {"limit": "the limit", "timeout": "the timeout", "interrupt": "Ctrl-C"}


Cuts = Mapping[str, list[float]]


def as_json(answer: Answer, seconds_reading: float, cuts: Cuts) -> dict[str, Any]:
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
    } | ({"cuts": cuts} if cuts else {})
    if isinstance(answer, Reducts):
        keys = (
            "count shortest_size reducts cross_check by_size by_column cost lower_bound stability"
        )
        document.update({key: getattr(answer, key) for key in keys.split()})
        if answer.discerned is not None:
            document["reached"] = {"discerned": answer.discerned, "dependency": answer.dependency}
    elif isinstance(answer, Rules):
        document.update(count=answer.count, rules=list(map(rule_as_json, answer)))
    elif isinstance(answer, Estimate):
        document.update(estimate=answer.estimate, estimate_interval=answer.interval)
        for key in ("size_shares", "column_shares"):
            document[key] = {name: each._asdict() for name, each in getattr(answer, key).items()}
    elif isinstance(answer, Dependency):
        document["dependency"] = {
            "columns": answer.subset,
            "degree": answer.degree,
            "significance": answer.significance,
            "lower": _data_rows(answer.lower),
            "upper": _data_rows(answer.upper),
        }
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


def rule_as_json(rule: Rule) -> dict[str, Any]:
    """One rule. A value that JSON has no type for, such as a date, is text."""

    def plain(value: Any) -> Any:
        return value if isinstance(value, Label | None) else str(value)

    conditions = [
        {"column": each.column}
        | (
            {"interval": list(map(plain, each.interval))}
            if each.interval
            else {"value": plain(each.value)}
        )
        for each in rule.conditions
    ]
    figures = {key: getattr(rule, key) for key in ("support", "confidence", "coverage")}
    return {"conditions": conditions, "class": plain(rule.label), **figures}


def rule_as_text(rule: Rule) -> str:
    """One line: the support, the confidence, the coverage and the rule."""
    return printable(f"{rule.support:7,}  {rule.confidence:10.1%}  {rule.coverage:8.1%}  {rule}")


def cut_points(cuts: Cuts) -> dict[str, str]:
    """Each column's cuts as one text."""
    return {
        name: join_names((f"{cut:.10g}" for cut in each), _COUNTS_SHOWN) or "none"
        for name, each in cuts.items()
    }


def proof(reducts: Reducts) -> str | None:
    """What is proved of the least size or cost, if that was sought."""
    cost, lower = reducts.cost, reducts.lower_bound
    if lower is None:
        return None
    if cost is None:
        return f"at least {lower:g}"
    return (
        f"not proved: at least {lower:g}, at most {cost:g}" if lower < cost else f"{cost:g}, proved"
    )


def _data_rows(positions: Mapping[Any, list[int]] | None) -> dict[str, list[int]] | None:
    if positions is None:
        return None
    return {label_of(label): [row + 1 for row in rows] for label, rows in positions.items()}


def as_text(answer: Answer, noun: str, out: Path | None, cuts: Cuts) -> str:
    """A summary and the first few sets. `noun` says what they are, such as "shortest reduct"."""
    facts = dict(_table_facts(answer))
    if cuts:
        by_column = (f"{_quoted(name)} ({points})" for name, points in cut_points(cuts).items())
        facts["Cuts"] = join_names(by_column, _NAMES_SHOWN)
    if isinstance(answer, Rules):
        facts.update(_rule_counts(answer, noun))
    if isinstance(answer, Estimate):
        facts.update(_estimates(answer, noun))
    if isinstance(answer, Dependency):
        facts.update(_dependency(answer))
    if isinstance(answer, ColumnSets):
        facts.update(_counts(answer, noun))
    if isinstance(answer, Reducts):
        facts.update(_proof(answer))
    if answer.stopped:
        label = "Less precise" if isinstance(answer, Estimate) and answer.interval else "Incomplete"
        facts[label] = f"stopped by {_STOPS[answer.stopped]}"
    if out:
        facts["Written to"] = str(out)
    width = max(map(len, facts), default=0)
    lines = [f"{label:{width}}  {fact}" for label, fact in facts.items()]
    if isinstance(answer, ReductCheck) and answer.discerns is not None:
        lines += ["", _check(answer)]
    elif isinstance(answer, ColumnSets) and answer.listing is not None and answer.count:
        lines += ["", *_first_sets(answer)]
    elif isinstance(answer, Rules) and answer.count:
        lines += [
            "",
            "Support  Confidence  Coverage  Rule",
            *map(rule_as_text, answer[:_RULES_SHOWN]),
        ]
        lines += _rest(answer.count - _RULES_SHOWN)
    elif isinstance(answer, Dependency) and answer.lower:
        lines += _approximations(answer)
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
    if optimum := proof(reducts):
        yield "Optimum", optimum
    if reducts.discerned is not None:
        pairs = f"{reducts.discerned:.2%} of the discernible pairs"
        yield "Reached", f"{pairs}, and a dependency degree of {reducts.dependency:.4f}"
    if reducts.cross_check == "passed":
        yield "Cross-check", "passed"


def _first_sets(sets: ColumnSets) -> Iterator[str]:
    if isinstance(sets, Reducts) and sets.stability is not None:
        for share, names in zip(sets.stability[:_SETS_SHOWN], sets, strict=False):
            yield f"  {share:4.0%}  {_names(names)}"
    else:
        yield from (f"  {_names(names)}" for names in sets.smallest(_SETS_SHOWN))
    yield from _rest(sets.count - _SETS_SHOWN)


def _rest(count: int) -> list[str]:
    return [f"  ... and {count:,} more, which --out FILE or --json gives"] if count > 0 else []


def _rule_counts(rules: Rules, noun: str) -> Iterator[tuple[str, str]]:
    yield f"{noun.capitalize()}s", f"{rules.count:,}" + (" so far" if rules.stopped else "")
    if rules.count > 1:
        yield "By class", _pairs(Counter(label_of(rule.label) for rule in rules))
        yield "By length", _pairs(Counter(sorted(len(rule.conditions) for rule in rules)))


def _estimates(answer: Estimate, noun: str) -> Iterator[tuple[str, str]]:
    def shares(by_key: Iterable[tuple[Any, Share]]) -> str:
        figures = (
            f"{_quoted(str(key))} ({share:.1%}{f' ± {(high - low) / 2:.1%}' * (low < high)})"
            for key, (share, (low, high)) in by_key
        )
        return join_names(figures, _COUNTS_SHOWN) or "none"

    if answer.interval is None:
        return
    low, high = answer.interval
    about = f"about {answer.estimate:.3g}; 95% interval {low:.3g} to {high:.3g}"
    yield f"{noun.capitalize()}s", about if low < high else f"exactly {low:,.0f}"
    yield "By size", shares(answer.size_shares.items())
    held = (each for each in answer.column_shares.items() if each[1].share)
    yield "By column", shares(sorted(held, key=lambda each: -each[1].share))


def _dependency(answer: Dependency) -> Iterator[tuple[str, str]]:
    yield "Columns", _names(answer.subset)
    if answer.degree is not None:
        yield "Dependency", f"{answer.degree:.4f}"
    if answer.significance:
        losses = (f"{_quoted(name)} ({loss:.4f})" for name, loss in answer.significance.items())
        yield "Significance", join_names(losses, _NAMES_SHOWN)


def _approximations(answer: Dependency) -> Iterator[str]:
    lower, upper = _data_rows(answer.lower) or {}, _data_rows(answer.upper) or {}
    for label in islice(lower, _COUNTS_SHOWN):
        yield from ("", f"Class {label}")
        for name, rows in {"Lower": lower[label], "Upper": upper[label]}.items():
            listed = join_names(map(str, rows), _COUNTS_SHOWN)
            yield f"  {name}  {counted(len(rows), 'row')}{': ' * bool(rows)}{listed}"
    if len(lower) > _COUNTS_SHOWN:
        yield f"... and {len(lower) - _COUNTS_SHOWN:,} more classes, which --json gives"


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
