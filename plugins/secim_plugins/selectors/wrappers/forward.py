"""Sequential forward selection."""

from __future__ import annotations

import secim
from secim_plugins.selectors.wrappers.sequential import Sequential, additions, removals


class Forward(Sequential):
    """Append, round after round, the column that scores best with those chosen so far.

    With `k` it takes exactly that many columns. Otherwise it takes at least one, and stops at the
    first round that gains nothing, or at `max_columns`. With neither option, it also presses on
    through rounds in which nothing has yet beaten the baseline. Columns come in the order chosen.
    """

    name = "forward"

    def search(self, search: secim.Search) -> secim.Subset:
        best = search.start
        if best:
            search.score(best)
            search.move_to(best)
        rounds = self.walk(search, best, search.sizes[-1], additions, removals)
        if self.k is not None:
            return [best, *rounds][-1]
        patient = self.max_columns is None
        for subset in rounds:
            if not best or search.beats(subset, best):
                best = subset
            elif len(subset) > len(best) and (not patient or search.beats(best, ())):
                break
        if patient and not search.beats(best, ()):
            secim.note(
                f"forward found no columns that beat the baseline on "
                f"{search.scorer.data.metric.name}, so its choice means little"
            )
        elif patient and len(best) == search.sizes[-1] < len(search.free):
            secim.note(f"forward was still gaining at {len(best)} columns; max_columns allows more")
        return best

    def ordered(self, search: secim.Search, subset: secim.Subset) -> secim.Subset:
        return subset
