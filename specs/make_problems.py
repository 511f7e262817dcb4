"""Write data/problems/: ten small problems of the literature, each made from its definition."""

from pathlib import Path

import numpy as np
import polars as pl

rng = np.random.default_rng(0)
N_ROWS = 200
DIGITS = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"


def bits(n_columns: int) -> np.ndarray:
    """Random columns of 0 and 1."""
    return rng.integers(2, size=(N_ROWS, n_columns))


def flipped(values: np.ndarray, share: float) -> np.ndarray:
    """Bits, with this share of them wrong."""
    return values ^ (rng.random(values.shape) < share)


def problems() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each one's columns and classes. All have columns that say nothing."""
    robots = rng.integers(1, [4, 4, 3, 4, 5, 3], size=(N_ROWS, 6))
    a1, a2, _, a4, a5, _ = robots.T
    monks = np.hstack([robots, bits(4)])
    scale, wires, digits = (
        rng.integers(1, 6, size=(N_ROWS, 8)),
        bits(10),
        rng.integers(10, size=N_ROWS),
    )
    segments = np.array([list(map(int, each)) for each in DIGITS.split()])[digits]
    corral = wires[:, 0] & wires[:, 1] | wires[:, 2] & wires[:, 3]
    waves = np.maximum(6 - abs(np.arange(1, 22) - np.array([[11], [15], [7]])), 0)
    kinds, mix = rng.integers(3, size=N_ROWS), rng.random((N_ROWS, 1))
    mixed = mix * waves[kinds] + (1 - mix) * waves[(kinds + 1) % 3]
    sides, noise = rng.integers(2, size=N_ROWS), rng.normal(size=(N_ROWS, 21))
    shifts = np.outer(2 * sides - 1, np.arange(12) < 5) * 0.6
    return {
        "balance": (scale, np.sign(scale[:, 0] * scale[:, 1] - scale[:, 2] * scale[:, 3])),
        "corral": (np.column_stack([wires, flipped(corral, 0.25)]), corral),
        "led": (np.hstack([flipped(segments, 0.1), bits(10)]), digits),
        "monk1": (monks, (a1 == a2) | (a5 == 1)),
        "monk2": (monks, (robots == 1).sum(axis=1) == 2),
        "monk3": (monks, flipped((a5 == 3) & (a4 == 1) | (a5 != 4) & (a2 != 3), 0.05)),
        "multiplexer": (wires, wires[np.arange(N_ROWS), 2 + 2 * wires[:, 0] + wires[:, 1]]),
        "parity": (wires, wires[:, :3].sum(axis=1) % 2),
        "twonorm": ((noise[:, :12] + shifts).round(1), sides),
        "waveform": ((mixed + noise).round(1), kinds),
    }


if __name__ == "__main__":
    folder = Path(__file__).parent / "data" / "problems"
    folder.mkdir(exist_ok=True)
    for name, (X, y) in problems().items():
        frame = pl.DataFrame(X, [f"a{place + 1}" for place in range(X.shape[1])], orient="row")
        frame.with_columns(pl.Series("class", y.astype(int))).write_csv(folder / f"{name}.csv")
