"""Checks requests against Discord's OpenAPI description."""

import json

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.fakes.discord.wire import InvalidError


class Specification:
    def __init__(self, folder):
        document = json.loads((folder / "discord-openapi.json").read_bytes())
        self._paths, self._components = document["paths"], document["components"]
        # Discord also takes an id as a number, which is how discord.py sends some.
        self._components["schemas"]["SnowflakeType"]["type"] = ["string", "integer"]

    def check(self, method, path, query, body):
        operation = self._paths.get(path, {}).get(method.lower())
        if operation is None:
            raise InvalidError("no such operation")
        parameters = {each["name"]: each["schema"] for each in operation.get("parameters", ())}
        for name, value in query.items():
            if name not in parameters:
                raise InvalidError(f"no parameter {name}")
            if parameters[name].get("type") == "integer":
                self._validate(parameters[name], int(value))
        if "requestBody" in operation:
            self._validate(operation["requestBody"]["content"]["application/json"]["schema"], body)

    def _validate(self, schema, value):
        validator = Draft202012Validator({**schema, "components": self._components})
        if error := best_match(validator.iter_errors(value)):
            raise InvalidError(f"{error.json_path}: {error.message[:300]}")
