"""The repair workflow as a LangGraph state machine."""
