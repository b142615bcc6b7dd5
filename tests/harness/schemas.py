"""Validation against share/NAME.schema.json."""

import functools
import json

import jsonschema

from . import SOURCE


@functools.cache
def _validator(name):
    paths = (SOURCE / "share").glob("*.schema.json")
    schemas = {path.name: json.loads(path.read_bytes()) for path in paths}
    schema = schemas[f"{name}.schema.json"]
    # References between the schemas resolve from this store, never over the network.
    store = {**schemas, **{each["$id"]: each for each in schemas.values() if "$id" in each}}
    resolver = jsonschema.RefResolver.from_schema(schema, store=store)
    return jsonschema.validators.validator_for(schema)(schema, resolver=resolver)


def validated(name, document):
    """Returns `document`, or raises where the schema refuses it."""
    _validator(name).validate(document)
    return document
