"""Terms: formulas that take arrays or traced values."""
