"""JSON schemas as endpoints accept them, and as a prompt describes them."""

from typing import Any

from pydantic import BaseModel

from pracrepair.llm.messages import JsonObject


def parameters_schema(kind: type[BaseModel]) -> JsonObject:
    """A tool's parameters, without the titles, bounds and null unions that only cost tokens."""
    schema = kind.model_json_schema()
    properties = {}
    for name, field in schema["properties"].items():
        plain = next(option for option in field.get("anyOf", [field]) if option.get("type") != "null")
        properties[name] = {k: v for k, v in (field | plain).items() if k in ("type", "description", "enum", "items")}
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}


def strict_schema(kind: type[BaseModel]) -> JsonObject:
    """Returns a schema in OpenAI's strict subset: every field required, no others allowed, and no references."""
    schema = kind.model_json_schema()

    def strict(node: JsonObject) -> JsonObject:
        if "$ref" in node:
            return strict(schema["$defs"][node["$ref"].rpartition("/")[2]])
        result: dict[str, Any] = {key: node[key] for key in ("type", "enum") if key in node}
        if "anyOf" in node:
            result["anyOf"] = [strict(option) for option in node["anyOf"]]
        if "items" in node:
            result["items"] = strict(node["items"])
        if "properties" in node:
            fields = {name: strict(field) for name, field in node["properties"].items()}
            result |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return result

    return {"title": kind.__name__, **strict(schema)}


def describe_fields(kind: type[BaseModel]) -> str:
    """The fields in words. Every prompt carries this, since a server may accept a schema and ignore it."""
    schema = kind.model_json_schema()

    def lines(node: JsonObject, margin: str) -> list[str]:
        described = []
        for name, field in node["properties"].items():
            described.append(f'{margin}- "{name}" ({_type(field)}): {field["description"]}')
            if reference := field.get("items", {}).get("$ref"):
                described += lines(schema["$defs"][reference.rpartition("/")[2]], margin + "  ")
        return described

    return "\n".join(lines(schema, ""))


def _type(field: JsonObject) -> str:
    if "enum" in field:
        return " or ".join(f'"{value}"' for value in field["enum"])
    if "anyOf" in field:
        return " or ".join(map(_type, field["anyOf"]))
    if "items" in field:
        return f"list of {_type(field['items'])}s"
    return str(field.get("type", "object"))
