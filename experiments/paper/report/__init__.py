"""The report on the paper's experiments, drawn from result files alone."""
