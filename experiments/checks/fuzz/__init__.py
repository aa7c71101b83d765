"""A seeded fuzzer for the document readers, the vector reader and the tokeniser."""
