"""The prompts: Jinja templates, and the facts that fill them.

Each request stands alone. It begins with the same description of the bug and then has the history in order of time, so
that providers can cache the start. That description has the failure, the test, the first suspects with their own or
inherited documentation, and the fields that this code uses. Code shown there is not shown again. `decisions.py`
describes the fields of each reply.
"""
