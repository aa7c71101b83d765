"""Text for people to read: plain text in, and a page or a terminal out."""
