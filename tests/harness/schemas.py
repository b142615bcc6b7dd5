"""Validation against share/NAME.schema.json."""

import functools
import json

import jsonschema

from . import SOURCE


def _read_for_bundle(path):
    def relocate(members):
        members.pop("$id", None)
        if isinstance(members.get("$schema"), str):  # otherwise it is a property of that name
            del members["$schema"]
        if "$ref" in members:
            file, _, pointer = members["$ref"].partition("#")
            members["$ref"] = f"#/definitions/{file or path.name}{pointer}"
        return members

    return json.loads(path.read_bytes(), object_hook=relocate)


@functools.cache
def _validator(name):
    """All schemas are one document, so that no reference between them needs a resolver, or the network."""
    schemas = {path.name: _read_for_bundle(path) for path in (SOURCE / "share").glob("*.schema.json")}
    return jsonschema.Draft7Validator({"definitions": schemas, "$ref": f"#/definitions/{name}.schema.json"})


def validated(name, document):
    """Returns `document`, or raises where the schema refuses it."""
    _validator(name).validate(document)
    return document
