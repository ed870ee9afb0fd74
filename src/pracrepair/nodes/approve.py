"""With the setting `pause`: let a person approve, edit or reject the hypothesis before a patch is written."""

from langgraph.types import interrupt
from pydantic import ValidationError

from pracrepair.nodes.session import Session
from pracrepair.state import State, Update
from pracrepair.values.decisions import SkepticalHypothesis

HOW = 'Resume with "yes" to patch, "no" to stop, other text as the suggestion, or an object of fields to change.'


def approve(state: State, session: Session) -> Update:
    assert state.hypothesis
    fields, how = state.hypothesis.model_dump(mode="json"), HOW
    while True:
        reply = interrupt({"hypothesis": fields, "how": how})
        word = reply.strip().lower() if isinstance(reply, str) else reply
        if word in (True, "", "y", "yes"):
            return {}
        if word in (False, "n", "no"):
            return {"reason": "the hypothesis was rejected"}
        edited = reply if isinstance(reply, dict) else {"suggestion": reply}
        try:
            if edited.keys() <= fields.keys():
                return {"hypothesis": SkepticalHypothesis.model_validate(fields | edited), "conclusion": None}
            how = f"The fields are {', '.join(fields)}. {HOW}"
        except ValidationError as error:
            how = f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}. {HOW}"
