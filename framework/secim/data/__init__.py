"""Tables as numbers: their columns, their target, and the encoder that training rows fit."""
