"""Write the made-up tables of docs/recipes.md into the present folder."""

import numpy as np
import polars as pl

rng = np.random.default_rng(0)


def loans(n_rows: int) -> pl.DataFrame:
    """The bureau's score and the bank's own both measure a hidden risk. Some hide their income."""
    risk, income = rng.normal(size=n_rows), rng.lognormal(10.4, 0.5, n_rows).round(-2)
    amount, age = rng.lognormal(9, 0.6, n_rows).round(-2), rng.integers(21, 70, n_rows)
    hides_income = rng.random(n_rows) < 0.08
    purpose = rng.choice(["car", "home", "study", "business"], n_rows)
    log_odds = 1.3 * risk + 1.5 * (amount / income > 0.45) + 1.6 * hides_income
    log_odds += 0.9 * (purpose == "business") - (age - 45) / 40 - 2.7
    columns = {
        "loan": [f"L{number:05}" for number in rng.choice(100_000, n_rows, replace=False)],
        "age": age,
        "income": np.where(hides_income, np.nan, income),
        "amount": amount,
        "purpose": purpose,
        "region": rng.choice(["north", "south", "west"], n_rows),
        "own_score": (600 - 60 * risk + rng.normal(0, 22, n_rows)).round(),
        "bureau_score": (700 - 50 * risk + rng.normal(0, 12, n_rows)).round(),
        "bureau_enquiries": rng.poisson(np.exp(0.3 * risk)),
        "visit_rating": rng.integers(1, 6, n_rows),
        "months_at_job": rng.integers(0, 240, n_rows),
        "outcome": np.where(rng.logistic(size=n_rows) < log_odds, "default", "repaid"),
    }
    return pl.DataFrame(columns).fill_nan(None)


def houses(n_rows: int) -> pl.DataFrame:
    """Each trait multiplies the price. The district comes as ready-made dummies."""
    area, quality = rng.lognormal(4.7, 0.35, n_rows).round(), rng.integers(1, 11, n_rows)
    district, built = rng.integers(4, size=n_rows), rng.integers(1930, 2024, n_rows)
    log_price = 9.6 + area / 130 + 0.13 * quality + 0.3 * district + (built - 1980) / 200
    columns = {
        "area": area,
        "quality": quality,
        "built": built,
        "rooms": (area / 28 + rng.normal(0, 0.7, n_rows)).round().clip(1),
        "floor": rng.integers(0, 9, n_rows),
        "month_sold": rng.integers(1, 13, n_rows),
        "district": np.array(["east", "north", "port", "centre"])[district],
        "price": np.exp(log_price + rng.normal(0, 0.15, n_rows)).round(-2),
    }
    return pl.DataFrame(columns).to_dummies("district")


def genes(n_samples: int, prefix: str) -> pl.DataFrame:
    """A row for each gene and a column for each patient. The first 12 of 1,500 genes differ."""
    relapsed = np.arange(n_samples) % 2
    levels = rng.normal(8, 1, (1500, n_samples))
    levels[:12] += np.linspace(1.3, 0.7, 12)[:, np.newaxis] * relapsed
    cells = [np.where(relapsed, "relapse", "remission"), *levels.round(3).astype(str)]
    names = ["status", *(f"G{number:04}" for number in range(1, 1501))]
    frame = pl.DataFrame(
        np.array(cells), [f"{prefix}{each}" for each in range(n_samples)], orient="row"
    )
    return frame.insert_column(0, pl.Series("gene", names))


if __name__ == "__main__":
    loans(4000).write_csv("loans.csv")
    loans(200).drop("outcome", "^bureau_.*$").write_csv("applications.csv")
    houses(600).write_csv("houses.csv")
    genes(90, "P").write_csv("genes.tsv", separator="\t")
    genes(60, "Q").write_csv("cohort.tsv", separator="\t")
