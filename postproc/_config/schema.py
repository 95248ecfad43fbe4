"""The JSON Schema of the config, for editors."""

import json
from importlib.resources import files
from typing import Any

from postproc._findings import CODES
from postproc._hosts.registry import HOST_NAMES


def config_schema() -> dict[str, Any]:
    """The stored schema, with the hosts and the finding codes filled in from where they are defined."""
    schema: dict[str, Any] = json.loads(files("postproc").joinpath("redirects.schema.json").read_text("utf-8"))
    tables = schema["properties"]
    tables["site"]["properties"]["host"]["enum"] = list(HOST_NAMES)
    tables["severity"]["properties"] = {
        name: {
            "description": f"{code.meaning}.",
            "default": code.severity,
            **({"enum": ["error"]} if code.fixed else {"$ref": "#/definitions/level"}),
        }
        for name, code in CODES.items()
    }
    return schema
