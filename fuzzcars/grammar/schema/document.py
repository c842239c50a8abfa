"""A JSON Schema with the files that it refers to. The `jsonschema` library is the judge of its instances."""

import functools
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import jsonschema
import referencing.jsonschema
from jsonschema_specifications import REGISTRY
from referencing import Resource
from referencing.exceptions import Unresolvable

from fuzzcars.core.errors import InputError
from fuzzcars.grammar.reading.regexes import python_regex
from fuzzcars.grammar.reading.sources import Sources, lines_of_strings, parse_json
from fuzzcars.grammar.schema.strings import is_found

MAX_SCHEMA_NESTING = 60

Node = dict[str, Any] | bool
"""A schema, or a part of one that is a schema itself."""

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_NAMED = ("properties", "patternProperties", "dependentSchemas", "dependencies")
_LISTED = (
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems"),
    *("contains", "unevaluatedItems", "additionalProperties", "unevaluatedProperties", "propertyNames"),
)
# Those that the library checks with no optional package, so that a schema means the same on every machine.
_FORMATS = ("date", "email", "idn-email", "ipv4", "ipv6", "regex", "uuid")


class Schema:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._retrieved: dict[Path, Resource[Any]] = {}
        self.root: Node = self._parse(sources.text, sources.path.name)
        self._kind = kind = _draft_of(self.root)
        self._specification = referencing.jsonschema.specification_with(kind.ID_OF(kind.META_SCHEMA))
        self.ref_hides_siblings = "unevaluatedItems" not in kind.VALIDATORS
        self.keywords = _keywords(kind)
        root = self._retrieved[sources.path] = self._specification.create_resource(self.root)
        self._base = ""
        registry = REGISTRY.combine(referencing.Registry(retrieve=self._retrieve))  # type: ignore[call-arg]
        self.parts: list[dict[str, Any]] = []
        """All that an instance can meet."""
        self._targets: dict[int, list[Node]] = {}
        self._resolvers: dict[int, Any] = {}
        self._parents: dict[int, Any] = {}
        try:
            self._base = urljoin(sources.path.as_uri(), root.id() or "")
            self._follow(registry.with_resource(self._base, root).crawl().resolver(self._base))
        except (AttributeError, TypeError, ValueError):  # the library's search for $id trusts the schema
            for name, node in _all_subschemas(self.root):
                self._check(node, name)
            raise InputError(
                f"{sources.path.name} has an $id, an anchor or a definition that is wrong."
            ) from None
        for resource in self._retrieved.values():  # or the library would go back to its own validator there
            if isinstance(resource.contents, dict) and _draft_of(resource.contents, kind) is kind:
                resource.contents.pop("$schema", None)
        timely = jsonschema.validators.extend(kind, {"pattern": _check_pattern})
        self._validator = timely({}, format_checker=jsonschema.FormatChecker(_FORMATS))

    def holds(self, text: str) -> bool:
        return self.objection(text) is None

    def objection(self, text: str) -> str | None:
        """Why a text is no instance."""
        try:
            instance = json.loads(text, parse_constant=_refuse_constant, object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            return str(error)
        return self._objection(instance, self.root)

    def accepts(self, node: Node, instance: Any) -> bool:
        return self._objection(instance, node) is None

    def targets(self, node: dict[str, Any]) -> list[Node]:
        """What its references lead to."""
        return self._targets.get(id(node), [])

    def route_to(self, node: Any) -> set[int]:
        """The ids of the parts through which the root leads to this one."""
        route = set()
        while node is not None:
            route.add(id(node))
            node = self._parents[id(node)]
        return route

    def _objection(self, instance: Any, node: Node) -> str | None:
        try:
            error = next(
                self._validator.descend(instance, node, resolver=self._resolvers.get(id(node))), None
            )
        except (RecursionError, OverflowError, ValueError):  # as 1e999 does under multipleOf
            return "the jsonschema library cannot judge it"
        return error and f"{error.json_path}: {error.message}"

    def _parse(self, text: str, file: str) -> Node:
        document = parse_json(text, file)
        if not isinstance(document, dict | bool):
            raise InputError(f"{file} is no schema, since it is not an object.")
        if _nesting(document) > MAX_SCHEMA_NESTING:
            raise InputError(f"{file} nests more than {MAX_SCHEMA_NESTING} deep.")
        kind = _draft_of(document)
        if isinstance(document, dict) and document and not any(_is_keyword(key, kind) for key in document):
            raise InputError(
                f"{file} has no keyword of JSON Schema, and is no grammar of tree-sitter or AFL++ either.",
                "If it is an input, give --grammar json.",
            )
        return document

    def _retrieve(self, uri: str) -> Resource[Any]:
        """From beside the schema's own file, whatever address it has. Nothing is fetched."""
        wanted, folder = Path(unquote(urlsplit(uri).path)), self._sources.path.parent
        home = Path(unquote(urlsplit(self._base).path)).parent
        near = Path(os.path.normpath(folder / os.path.relpath("/" / wanted, "/" / home)))
        paths = [near, folder / wanted.name, folder / f"{wanted.name}.json"]
        path = next((each for each in paths if each.is_file()), paths[1])
        if path not in self._retrieved:
            document = self._parse(self._sources.read(path), path.name)
            self._retrieved[path] = Resource.from_contents(document, self._specification)
        return self._retrieved[path]

    def _follow(self, resolver: Any) -> None:
        pending: list[tuple[Any, Any, Any, str]] = [(self.root, resolver, None, "")]
        for node, resolver, parent, name in pending:
            if not isinstance(node, dict) or id(node) in self._resolvers:
                continue
            self._resolvers[id(node)], self._parents[id(node)] = resolver, parent
            self.parts.append(node)
            self._check(node, name)
            self._translate_patterns(node)
            for reference in (node[key] for key in _REFERENCES if isinstance(node.get(key), str)):
                found = self._look_up(reference, resolver)
                self._targets.setdefault(id(node), []).append(found.contents)
                pending.append((found.contents, found.resolver, node, reference.rpartition("/")[2]))
            for key, inner in (each for each in _subschemas(node) if isinstance(each[1], dict)):
                within = resolver.in_subresource(self._specification.create_resource(inner))
                pending.append((inner, within, node, key))

    def _check(self, node: dict[str, Any], name: str) -> None:
        if fault := _fault(node, _draft_of(node, self._kind)):
            raise InputError(
                f"{self._locate(name or fault[0])}: the schema is wrong at {fault[0]}: {fault[1]}"
            )

    def _look_up(self, reference: str, resolver: Any) -> Any:
        try:
            found = resolver.lookup(reference)
        except (Unresolvable, ValueError, TypeError) as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, InputError):
                cause = cause.__cause__
            why = str(cause) if cause else "It leads nowhere."
            fix = "Save the schemas that it refers to beside it: none is fetched." if cause else ""
            raise InputError(
                f"{self._locate(reference)}: cannot follow $ref to {reference}. {why}", fix
            ) from None
        if not isinstance(found.contents, dict | bool):
            raise InputError(f"{self._locate(reference)}: $ref leads to {reference}, which is no schema.")
        return found

    def _translate_patterns(self, node: dict[str, Any]) -> None:
        def translate(pattern: str) -> str:
            try:
                return python_regex(pattern)
            except re.error as error:
                raise InputError(
                    f"{self._locate(pattern)}: the pattern {pattern} is wrong: {error.msg}."
                ) from None

        if "pattern" in node:
            node["pattern"] = translate(node["pattern"])
        if "patternProperties" in node:
            node["patternProperties"] = {
                translate(key): each for key, each in node["patternProperties"].items()
            }

    def _locate(self, string: str) -> str:
        written = json.dumps(string, ensure_ascii=False)[1:-1]
        for path, text in {self._sources.path: self._sources.text, **self._sources.imported}.items():
            if line := lines_of_strings(text).get(written):
                return f"{path.name}, line {line}"
        return self._sources.path.name


def _draft_of(document: Any, default: Any = None) -> Any:
    """A schema that names no draft is of the latest one in which it is right."""
    if isinstance(document, dict) and isinstance(document.get("$schema"), str):
        address = re.sub(r"^https(?=.*draft-0)", "http", document["$schema"])
        if named := jsonschema.validators.validator_for({"$schema": address}, None):
            return named
    drafts = (jsonschema.Draft202012Validator, jsonschema.Draft7Validator, jsonschema.Draft4Validator)
    fitting = (d for d in drafts if not any(_fault(node, d) for _, node in _all_subschemas(document)))
    return default or next(fitting, drafts[0])


def _fault(node: dict[str, Any], kind: Any) -> tuple[str, str] | None:
    """A keyword of this one part that is wrong, and why. Annotations are let be, as validators do."""

    def bare(value: Any) -> Any:
        return (
            list(map(bare, value))
            if isinstance(value, list)
            else {}
            if isinstance(value, dict | bool)
            else value
        )

    own = {key: value for key, value in node.items() if key in _keywords(kind) and key != "const"}
    own |= {key: bare(own[key]) for key in _LISTED if key in own}
    own |= {
        key: {n: bare(v) for n, v in own[key].items()} for key in _NAMED if isinstance(own.get(key), dict)
    }
    own |= {"enum": [0]} if isinstance(own.get("enum"), list) else {}
    return _fault_of(json.dumps(own), kind)


@functools.lru_cache(4096)
def _fault_of(text: str, kind: Any) -> tuple[str, str] | None:
    errors = kind(kind.META_SCHEMA).iter_errors(json.loads(text))
    harmful = (error for error in errors if error.validator not in ("uniqueItems", "minItems"))
    return next(((str(next(iter(error.path), "its top")), error.message[:200]) for error in harmful), None)


@functools.cache
def _keywords(kind: Any) -> set[str]:
    helpers = ("then", "else") * ("if" in kind.VALIDATORS) + ("minContains",) * (
        "unevaluatedItems" in kind.VALIDATORS
    )
    return {*kind.VALIDATORS, *helpers, "exclusiveMinimum", "exclusiveMaximum"}


def _check_pattern(_validator: Any, pattern: str, instance: Any, _schema: Any) -> Iterator[Exception]:
    if isinstance(instance, str) and not is_found(pattern, instance):
        yield jsonschema.ValidationError(f"{instance!r} does not match {pattern!r}")


def _is_keyword(key: str, kind: Any) -> bool:
    return key in kind.VALIDATORS or key.startswith("$") or key in ("definitions", "title", "description")


def _subschemas(node: dict[str, Any], named: tuple[str, ...] = _NAMED) -> Iterator[tuple[str, Any]]:
    """Each with the key under which it stands."""
    for key in (key for key in named if isinstance(node.get(key), dict)):
        yield from node[key].items()
    for key in (key for key in _LISTED if key in node):
        yield from ((key, each) for each in (node[key] if isinstance(node[key], list) else [node[key]]))


def _all_subschemas(node: Any, name: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(node, dict):
        yield name, node
        for key, inner in _subschemas(node, (*_NAMED, "$defs", "definitions")):
            yield from _all_subschemas(inner, key)


def _nesting(document: Any) -> int:
    level, depth = [document], 0
    while level := [each for each in level if isinstance(each, dict | list)]:
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same name twice")
    return members
