"""From bytes to typed columns. These modules import Polars, so the readers import them late."""
