"""What PubMed, other databases and reference managers export."""
