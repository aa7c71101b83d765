"""Show that this is the paper's model: the same function, CRF and learning as on its own stack."""
