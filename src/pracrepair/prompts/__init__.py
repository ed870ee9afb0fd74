"""The prompts: Jinja templates, and the facts that fill them."""
