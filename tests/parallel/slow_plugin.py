"""A model that takes its time and leaves a mark for each fit, so that a test can step in."""

import os
import time
from pathlib import Path

import secim


class Slow(secim.Model):
    """Logistic regression after a pause. Each fit adds its process id to the file `marks`."""

    name = "slow"
    marks: Path
    pause: float = 0.02

    def fit(self, data):
        with self.marks.open("a") as marks:
            print(os.getpid(), file=marks)
        print("chatter from a plugin")
        time.sleep(self.pause)
        return secim.Model.named("logistic").fit(data)


@secim.hookimpl
def secim_models():
    return [Slow]
