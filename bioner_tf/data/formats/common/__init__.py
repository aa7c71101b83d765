"""What several formats are built from: streams, records, fields and warnings."""
