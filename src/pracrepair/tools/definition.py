"""What a tool is: a function whose docstring and typed parameters are what the model reads."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Concatenate, Generic, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from pracrepair.errors import BadReference

Subject = TypeVar("Subject")

MethodName = Annotated[str, Field(description="Class#method; add (parameter types) for an overload")]
Page = Annotated[int, Field(ge=1)]


class Tool(Generic[Subject]):
    """Use as a decorator. The function's first parameter is what it looks into; the rest come from the model."""

    def __init__(self, function: Callable[Concatenate[Subject, ...], str]) -> None:
        self._function = function
        self.name: str = function.__name__
        self.description = " ".join((function.__doc__ or "").split())
        hints = get_type_hints(function, include_extras=True)
        _, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters
        }
        self.arguments: type[BaseModel] = create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def check(self, arguments: Mapping[str, object]) -> BaseModel:
        try:
            return self.arguments.model_validate({k: v for k, v in arguments.items() if v is not None})
        except ValidationError as error:
            faults = "; ".join(f"{fault['loc'][0]}: {fault['msg'].lower()}" for fault in error.errors())
            raise BadReference(f"{faults}. {self.name} takes {', '.join(self.arguments.model_fields)}.") from None

    def __call__(self, subject: Subject, /, **arguments: object) -> str:
        return self._function(subject, **dict(self.check(arguments)))
