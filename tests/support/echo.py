"""The smallest tool and the smallest scripted model that uses it."""

import json

from tests.support.endpoint import tool_calls

GOOD = {"evidence": "e", "answer": "yes", "implication": "i"}
FIND = ("find_class", {"name": "Foo"})


class Echo:
    """Tools that repeat their arguments, so that a test can follow a call through the protocol."""

    specifications = (
        {
            "name": "find_class",
            "description": "Finds a class.",
            "parameters": {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]},
        },
    )

    def call(self, name, arguments):
        return f"{name} got {json.dumps(arguments)}"


def finder(request):
    """Makes two calls at once if it has tools, and then answers."""
    if request.get("tools") and request["messages"][-1]["role"] != "tool":
        return tool_calls(FIND, ("find_class", {"name": "Bar"}))
    return GOOD
