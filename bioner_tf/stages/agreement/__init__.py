"""The parts of the `consistency` stage: mending brackets, finding repeats, and weighing them."""
