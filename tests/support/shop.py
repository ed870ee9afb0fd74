"""A small Maven project whose bug needs two edits, and a scripted model that needs two patches to mend it."""

from tests.support.endpoint import prompt_of, tool_calls
from tests.support.projects import maven_project

PACKER = "src/main/java/shop/Packer.java"
TARGET = "shop.PackerTest#fullBoxesHoldThree"
FILES = {
    PACKER: """package shop;

public class Packer {
    /** The number of boxes that the items need, at three to a box. */
    public int boxes(int items) {
        int boxes = 0;
        int free = 3;
        for (int i = 0; i < items; i++) {
            free--;
            if (free == 1) {
                boxes++;
                free = 3;
            }
        }
        if (free < 2) {
            boxes++;
        }
        return boxes;
    }
}
""",
    "src/main/java/shop/Order.java": """package shop;

public class Order {
    public static int postage(int items) {
        return 5 * new Packer().boxes(items);
    }
}
""",
    "src/test/java/shop/PackerTest.java": """package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PackerTest {
    @Test
    public void fullBoxesHoldThree() {
        assertEquals(15, Order.postage(9));
        assertEquals(20, Order.postage(10));
    }

    @Test
    public void nothingNeedsNoBox() {
        assertEquals(0, new Packer().boxes(0));
    }
}
""",
}
FIXED = FILES[PACKER].replace("free == 1", "free == 0").replace("free < 2", "free < 3")
FIRST_EDIT = {"path": "Packer.java", "line": 10, "old": "if (free == 1) {", "new": "if (free == 0) {"}
SECOND_EDIT = {"path": "Packer.java", "line": 15, "old": "free < 2", "new": "free < 3"}
HALF_PATCH = {"explanation": "Close a box when it is full.", "edits": [FIRST_EDIT]}
WHOLE_PATCH = {
    "explanation": "Close a box when it is full, and count a started one.",
    "edits": [FIRST_EDIT, SECOND_EDIT],
}
HYPOTHESIS = {
    "faulty_behaviour": "Boxes take two items.",
    "evidence": "The count rises at every second item.",
    "root_cause": "A box is closed with one place free.",
    "suggestion": "Close it with none free.",
    "places": ["Packer#boxes"],
}
FURTHER_TESTS = """package shop;

public class PackerFurtherTest {
    @org.junit.Test
    public void twoItemsNeedABox() {
        org.junit.Assert.assertEquals(1, new Packer().boxes(2));
    }
}
"""
_TASKS = {
    "Decide whether to ask": "ask",
    "Find the fault and mend it": "ask",
    "Make the project compile": "mend_build",
    "No test shows this fault": "reproduce",
    "Answer this question": "answer",
    "State your hypothesis": "hypothesize",
    "Write the patch": "patch",
    "Write three to five": "write_tests",
    "Review these outcomes": "write_tests",
    "Name as sound": "judge_tests",
}


def shop_project(folder, changed=None, **options):
    return maven_project(folder, FILES | (changed or {}), **options)


def task_of(request):
    task = prompt_of(request).partition("# Your task")[2]
    return next(name for words, name in _TASKS.items() if words in task)


def debugger(request, **replies):
    """Replies by what a request holds, so that a repeated request gets the same reply. `replies` overrides by task.

    It gives each node a reply of its own, as the paper's variant and older recordings do.
    """
    prompt, task = prompt_of(request), task_of(request)
    if task in replies:
        return replies[task](request) if callable(replies[task]) else replies[task]
    refining = "# Patch 1" in prompt
    if task != "ask" and "tools" in request and request["messages"][-1]["role"] != "tool":
        arguments = {"method": "Packer#boxes", "variable": "free", "version": "patched" if refining else "original"}
        return tool_calls(("get_runtime_values", arguments), ("get_code_of_method", {"method": "Order#postage"}))
    if task == "ask":
        if prompt.count("# Question") > refining:
            return {"action": "stop"}
        question = "What is left after the loop?" if refining else "When is a box closed?"
        return {"action": "ask", "kind": "what", "question": question, "target": "free", "evidence_needed": "values"}
    return {
        "answer": {"evidence": "The values of free.", "answer": "Too early.", "implication": "Move the bound."},
        "hypothesize": HYPOTHESIS,
        "patch": WHOLE_PATCH if refining else HALF_PATCH,
        "write_tests": {"source": FURTHER_TESTS},
    }[task]


def conclusion(*edits, **fields):
    """The default variant's one reply for answer, hypothesis and patch."""
    grounds = {"evidence": "The run shows it.", "root_cause": "A bound is wrong.", "explanation": "Mend it."}
    return grounds | {"edits": list(edits)} | fields
