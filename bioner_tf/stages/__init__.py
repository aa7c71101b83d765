"""The steps between reading and writing. `chain.py` says what a stage is, and lists them."""
