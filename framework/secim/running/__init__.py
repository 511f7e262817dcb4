"""Running a plan: its tasks, the workers that share them, and the run folder."""
