"""A run as a person reads it: one self-contained HTML page, or a summary in Markdown."""
