"""Running a study: splits, selections, scores and their uncertainty."""
