"""Talking to a model: endpoints, their quirks, budgets, and the record of every exchange.

What an endpoint refuses is left out or put another way, for the rest of the process: `temperature`, the reasoning
effort and cache marks go; `max_completion_tokens` becomes `max_tokens`, also once a reply has passed it by half, and
then no limit; a JSON schema becomes JSON mode, then plain text; tools are described in the prompt; a system message
becomes the user's; reasoning is sent back even when empty, or never. A prompt counts as cut in silence if fewer than
half its tokens were counted, or if the count falls, or lacks the task's length, within a tool loop.
"""
