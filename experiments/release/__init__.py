"""How the bundled model and the package's other data are made and scored."""
