"""From the outcomes of tasks to a result: intervals, stability and the verdict."""
