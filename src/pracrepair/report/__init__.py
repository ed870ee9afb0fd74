"""What a person reads: a command's closing text, one self-contained HTML page, or a summary in Markdown."""
