"""Spreadsheets and Parquet: a row for each document in, and a row for each entity out."""
