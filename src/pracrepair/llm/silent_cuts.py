"""Noticing that a server dropped a part of the prompt and answered all the same. Only its count of tokens tells."""

from typing import NamedTuple

from pracrepair.llm.messages import Request

_USUAL_SMALL_WINDOW = 4096
_NOTICEABLE_TOKENS = 1000
_ESTIMATE_ERROR = 0.35


class _Turn(NamedTuple):
    sent: Request
    counted: int


class CutDetector:
    """Notices a server that silently cuts prompts, by following the turns of one conversation after another."""

    def __init__(self) -> None:
        self._turns: list[_Turn] = []

    def window_if_cut(self, sent: Request, counted: int) -> int | None:
        """The server's likely window, if it did not read all of this request."""
        self._turns = [turn for turn in self._turns if _continues(sent, turn.sent)]
        if self._turns and _lost_messages(sent, counted, self._turns):
            # Ollama drops whole messages, so the count is below its window, which is a power of two.
            held = max(counted, self._turns[-1].counted)
            return min(max(_next_power_of_two(held), _USUAL_SMALL_WINDOW), sent.tokens)
        if _NOTICEABLE_TOKENS < counted < sent.tokens / 2:
            return counted
        self._turns.append(_Turn(sent, counted))
        return None


def _continues(request: Request, earlier: Request) -> bool:
    length = len(earlier.messages)
    longer = len(request.messages) > length and request.messages[:length] == earlier.messages
    return longer and request.tools == earlier.tools


def _lost_messages(sent: Request, counted: int, turns: list[_Turn]) -> bool:
    # After a user's message, templates rightly drop the loop's reasoning. Its first turn had none.
    before = turns[-1] if sent.messages[-1].role == "tool" else turns[0]
    if counted <= before.counted:
        return counted < before.counted  # A count that never changes is no count.
    # A long tool result hides the fall. Then about the task's length is missing, just as a window's size is passed.
    scale = before.counted / before.sent.tokens
    expected = sent.tokens * scale
    task = Request(messages=sent.messages[1:2]).tokens * scale
    tolerated = max(task * (1 - _ESTIMATE_ERROR), (expected - before.counted) * _ESTIMATE_ERROR)
    return expected - counted > tolerated and expected > max(_next_power_of_two(counted), _USUAL_SMALL_WINDOW / 2)


def _next_power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()
