"""A choice made by hand."""

from pydantic import Field

import secim


class Fixed(secim.Selector):
    """Keep the given columns, in the given order, to compare your own choice with the others.

    The score is honest only if you chose them without looking at the test rows.
    """

    name = "fixed"
    takes_weights = True

    columns: tuple[str, ...] = Field(description="The columns to keep.")

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        secim.matching_columns(self.columns, columns, "columns")

    def select(self, data: secim.TrainingData) -> secim.Selection:
        # Later in a chain, some of them may be gone.
        kept = secim.matching_columns(self.columns, data.columns)
        return secim.Selection(kept).if_empty("fixed names no column that it was given")
