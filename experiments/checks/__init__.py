"""Checks that take too long for the test suite. docs/checks.md says how to run them."""
