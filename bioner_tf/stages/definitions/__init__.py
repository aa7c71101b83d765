"""The parts of the `abbreviations` stage: where to look, how letters line up, and what wins."""
