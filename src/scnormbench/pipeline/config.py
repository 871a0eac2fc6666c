"""Reading a config and checking it against the schema."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from scnormbench.errors import InputError, unknown_name
from scnormbench.paths import ROOT

Config = dict[str, Any]
LISTS = ("datasets", "methods", "suites", "tests")
# JSON Schema takes 1.0 for an integer, and NumPy does not.
_Validator = jsonschema.validators.extend(
    jsonschema.Draft202012Validator,
    type_checker=jsonschema.Draft202012Validator.TYPE_CHECKER.redefine(
        "integer", lambda _, value: type(value) is int
    ),
)


def read_yaml(path: Path) -> Config:
    try:
        content = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict | None):
        raise InputError(f"{path} must hold keys and values, such as 'methods: [raw]'")
    return content or {}


def shipped(name: str) -> Config:
    return read_yaml(ROOT / "config" / f"{name}.yaml")


def merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> Config:
    """As Snakemake does it: mappings are merged, and anything else is replaced."""
    merged = dict(base)
    for key, value in over.items():
        both_mappings = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if both_mappings else value
    return merged


def for_mode(config: Mapping[str, Any]) -> Config:
    """The config with `with_stand_ins` laid over it in that mode, and without it in any."""
    rest = dict(config)
    over = dict(rest.pop("with_stand_ins", {}))
    if not rest.get("stand_ins"):
        return rest
    left_out = over.pop("leave_out", ())
    kept = {key: [name for name in rest[key] if name not in left_out] for key in LISTS}
    for key in (key for key in LISTS if not kept[key]):
        raise InputError(f"with_stand_ins.leave_out leaves out all of the selected {key}")
    return merge(rest | kept, over)


def checked(config: Mapping[str, Any]) -> Config:
    """The config without its empty keys and with `a,b` as a list, or an error of one line."""
    for key in (key for key in shipped("config") if config.get(key, "") is None):
        raise InputError(f"config key {key} is empty; give it a value, or remove the line")
    config = {key: value for key, value in config.items() if value is not None}
    for key in (*LISTS, "contrast"):
        if isinstance(config.get(key), str):
            config[key] = [name.strip() for name in config[key].split(",") if name.strip()]
    validate(config, "config")
    return config


def validate(content: Config, kind: str) -> None:
    schema = read_yaml(ROOT / "workflow" / "schemas" / f"{kind}.schema.yaml")
    formats = jsonschema.FormatChecker(["regex"])
    validator = _Validator(schema, format_checker=formats)
    error = next(validator.iter_errors(content), None)
    if error is None:
        return
    where = ".".join(map(str, error.absolute_path))
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        stray = next(key for key in error.instance if key not in known)
        raise unknown_name(f"key in {where}:" if where else f"{kind} key", stray, known)
    raise InputError(f"{kind} key {where}: {error.message}")
