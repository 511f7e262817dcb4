"""Scoring each final selection on the outside cohort, once the verdict has been given."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from secim.api.splitter import Split
from secim.fitting.final_model import FinalModel
from secim.notes import collecting_notes
from secim.parallel.thread_limits import one_thread
from secim.study.evaluation import estimate, scores_of
from secim.study.intervals import Uncertainty
from secim.study.outcome import Estimate
from secim.study.plan import Plan
from secim.study.result import Result, SelectorResult


def with_cohort_scores(result: Result, plan: Plan) -> Result:
    """Fit each row's final selection on all the training rows, and score it on the cohort."""
    if (cohort := plan.cohort) is None:
        return result
    study, everything = plan.study, cohort.rows.positions
    split = Split.of(len(cohort), everything[:0], everything)
    outside = replace(plan, study=replace(study, table=cohort), splits=[split])

    @cache
    def estimated(columns: tuple[str, ...]) -> Estimate:
        model = FinalModel.of(study, columns, plan.spec.seed)
        predictions = model.predict_for(cohort.features, study.metric.needs)
        return estimate(outside, [scores_of(outside, everything, predictions)])

    def scored(row: SelectorResult) -> SelectorResult:
        if row.error is not None or row.columns is None:
            return row
        try:
            own = estimated(row.columns)
        except Exception as error:
            return row.model_copy(
                update={"notes": (*row.notes, f"it failed on the cohort: {error}")}
            )
        return row.model_copy(
            update={"cohort": own.test, "cohort_interval": uncertainty.score(own)}
        )

    with one_thread(), collecting_notes():
        uncertainty = replace(Uncertainty.of(outside, estimated(())), is_fixed=True)
        rows = tuple(map(scored, result.results))
    baseline = uncertainty.baseline.test
    return result.model_copy(
        update={"results": rows, "cohort_rows": len(cohort), "cohort_baseline": baseline}
    )
