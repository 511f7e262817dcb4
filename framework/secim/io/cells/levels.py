"""Levels that are probably one word spelled in several ways."""

import polars as pl


def folded(level: pl.Expr) -> pl.Expr:
    """A level without what people vary: case, the dot on an i, blanks and a final full stop."""
    dotted = level.str.replace_many(["İ", "ı"], ["i", "i"])
    return dotted.str.to_lowercase().str.strip_chars_end(". ").str.replace_all(r"\s\s+", " ")


def variants(levels: pl.DataFrame) -> dict[str, list[str]]:
    """For each "key" with distinct cells in "level" that fold alike, the first such set."""
    levels = levels.drop_nulls().with_columns(word=folded(pl.col("level")))
    changed = levels.filter(pl.col("level") != pl.col("word"))
    if changed.is_empty():
        return {}
    alike = (
        levels.join(changed, on=["key", "word"], how="semi", maintain_order="left")
        .unique(["key", "level"], maintain_order=True)
        .filter(pl.len().over("key", "word") > 1)
        .filter(pl.col("word") == pl.col("word").min().over("key"))
    )
    return dict(alike.group_by("key", maintain_order=True).agg(pl.col("level").sort()).iter_rows())
