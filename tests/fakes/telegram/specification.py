"""Checks the bot's requests, and what the fake sends it, against the description of the Bot API."""

import json
from functools import cache

from aiohttp import web

from tests.fakes.telegram.wire import InvalidError, require

_SIMPLE = {"String": (str,), "Integer": (int,), "Float": (int, float), "Boolean": (bool,)}


@cache
def _document(folder):
    return json.loads((folder / "telegram-bot-api.json").read_bytes())


class Specification:
    def __init__(self, folder):
        self._methods, self._types = _document(folder)["methods"], _document(folder)["types"]

    def check_request(self, method, parameters):
        require(method in self._methods, "no such method")
        self._check_fields(self._methods[method], parameters, method)

    def check_result(self, method, result):
        self.check(self._methods[method]["returns"], result, f"the result of {method}")

    def check(self, kinds, value, path):
        faults = []
        for kind in kinds:
            try:
                return self._check_kind(kind, value, path)
            except InvalidError as fault:
                faults.append(str(fault))
        raise InvalidError(max(faults, key=len))

    def _check_kind(self, kind, value, path):
        if kind.startswith("Array of "):
            require(isinstance(value, list), f"{path} is no list")
            for item in value:
                self._check_kind(kind.removeprefix("Array of "), item, f"{path}[]")
        elif kind in _SIMPLE or kind == "InputFile":
            require(type(value) in _SIMPLE.get(kind, (web.FileField,)), f"{path} is no {kind}")
        elif subtypes := self._types[kind].get("subtypes"):
            self.check(subtypes, value, path)
        else:
            require(isinstance(value, dict), f"{path} is no {kind}")
            self._check_fields(self._types[kind], value, path)

    def _check_fields(self, described, value, path):
        fields = {field["name"]: field for field in described.get("fields", ())}
        for name, field in fields.items():
            require(name in value or not field["required"], f"{path} lacks {name}")
        for name, inner in value.items():
            require(name in fields, f"{path} has no field {name}")
            self.check(fields[name]["types"], inner, f"{path}.{name}")
