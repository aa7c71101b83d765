"""Values, settings and errors. Nothing here imports another part of the package."""
