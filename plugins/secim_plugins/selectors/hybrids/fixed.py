"""A choice made by hand."""

from pydantic import Field

import secim


class Fixed(secim.Selector):
    """Keep the given columns, in the given order, to compare your own choice with the others.

    The score is honest only if you chose them without looking at the test rows.
    """

    name = "fixed"
    columns: tuple[str, ...] = Field(description="The columns to keep.")

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        secim.require_columns("columns", self.columns, columns)

    def select(self, data: secim.TrainingData) -> secim.Selection:
        # Later in a chain, some of them may be gone.
        left = set(data.columns)
        kept = tuple(name for name in dict.fromkeys(self.columns) if name in left)
        return secim.Selection(kept).if_empty("fixed names no column that it was given")
