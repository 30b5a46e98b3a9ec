"""Every parameter and every field in the OpenAPI document is given bad values, and each refusal must be plain."""

import json
import re

import httpx2
import pytest

from tests.gateway.service import broadcast, service

VALIDATORS_WORDS = re.compile(
    r"should|Field required|Extra inputs|Value error|Invalid JSON|[Ii]nput|pattern|discriminator|validation|parsing"
    r"|function-|constrained-|\[key\]|see the reference for those"
)
BAD_TEXTS = ["", "many", "-1", "1.5", "nan", "9" * 30, "9" * 5000, "a\nb"]
BAD_VALUES = [None, "", "x" * 1001, "a\nb", "\ud800", -1, 1.5, 10**30, float("nan"), [], [[]], {"": {}}]
AS_JSON = {"Content-Type": "application/json"}
EXAMPLES = {"string": "p1", "integer": 1, "number": 1, "boolean": True}


@pytest.fixture
async def api():
    async with (
        service(broadcast(3)) as running,
        httpx2.AsyncClient(base_url=running.url, trust_env=False, timeout=30) as client,
    ):
        client.document = (await client.get("/openapi.json")).json()
        yield client


def operations(document):
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield method, path.format(cast="news", person="p1", identity="i1"), operation


def forms_of(schema, document):
    if "$ref" in schema:
        return forms_of(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document)
    choices = schema.get("oneOf") or schema.get("anyOf")
    return [form for each in choices for form in forms_of(each, document)] if choices else [schema]


def example(schema, document):
    form = forms_of(schema, document)[0]
    if "const" in form or "enum" in form:
        return form.get("const") or form["enum"][0]
    if form["type"] == "array":
        return [example(form["items"], document)] * max(1, form.get("minItems", 1))
    if form["type"] == "object":
        return {name: example(form["properties"][name], document) for name in form.get("required", ())}
    return EXAMPLES[form["type"]]


def spoilt(schema, document, tried):
    """Values with one thing wrong, at any depth, each with the name of the outermost field that holds it."""
    if (seen := json.dumps(schema)) in tried:
        return
    tried.add(seen)
    yield from (("", value) for value in BAD_VALUES)
    for form in forms_of(schema, document):
        if "items" in form:
            yield from (("", [value, value]) for _, value in spoilt(form["items"], document, tried))
        for name, field in form.get("properties", {}).items():
            good = example(form, document)
            yield from ((name, good | {name: value}) for _, value in spoilt(field, document, tried))
            if name in good:
                yield name, {key: value for key, value in good.items() if key != name}
        if "properties" in form:
            yield "", example(form, document) | {"colour": 1}


async def refusal_of(api, method, path, **request):
    """The message, or "" if the request was not refused as bad."""
    async with api.stream(method, path, **request) as answer:  # An event stream would never end.
        assert answer.status_code != 500, (path, request)
        if answer.status_code not in (400, 422):
            return ""
        message = json.loads(await answer.aread())["error"]["message"]
    assert not VALIDATORS_WORDS.search(message), (path, message)
    assert re.fullmatch(r".{10,400}; .{5,400}", message), (path, message)
    return message


async def test_every_bad_parameter_is_refused_in_plain_words(api):
    tried, named = set(), 0
    for method, path, operation in operations(api.document):
        parameters = [each for each in operation.get("parameters", ()) if each["in"] == "query"]
        needed = {each["name"]: example(each["schema"], api.document) for each in parameters if each["required"]}
        queries = [("colour", needed | {"colour": "red"})] if parameters else []
        queries += [(name, {key: needed[key] for key in needed.keys() - {name}}) for name in needed]
        for each in parameters:
            is_new = (seen := json.dumps(each)) not in tried  # Many routes share their parameters.
            tried.add(seen)
            queries += [(each["name"], needed | {each["name"]: text}) for text in BAD_TEXTS * is_new]
        for name, query in queries:
            named += (await refusal_of(api, method, path, params=query)).startswith(f"{name}: ")
    assert named > 150


async def test_every_bad_field_is_refused_in_plain_words(api):
    tried, named = set(), 0
    for method, path, operation in operations(api.document):
        if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            texts = [(name, json.dumps(value)) for name, value in spoilt(body["schema"], api.document, tried)]
            for name, content in [*texts, *(("", each) for each in ("", "{", b'"\xff"', "[" * 2000, "9" * 4400))]:
                message = await refusal_of(api, method, path, content=content, headers=AS_JSON)
                named += bool(name) and message.startswith(name)
    assert named > 200


REFUSED_QUERIES = {
    "q=" + "x" * 201: "q: it is too long; give at most 200 characters",
    "limit=ten": "limit: it is not a whole number; give one, such as 12",
    "offset=-1": "offset: it is too small; give 0 or more",
    "start=1e30": "start: '1e30' is out of range; give seconds, not milliseconds",
}
REFUSED_BODIES = {
    "action: it is missing; add it": {"person": "p1"},
    "into: it is missing; add it": {"action": "merge", "person": "p1"},
    "name: it is empty; give some text": {"action": "name", "person": "p1", "name": " "},
    "name: it holds a control character, such as a line break; remove the control characters": {
        "action": "name",
        "person": "p1",
        "name": "Ada\nLovelace",
    },
    "appearances[1]: it is not text; put it in double quotes": {
        "action": "split",
        "person": "p1",
        "appearances": ["a", 7],
    },
    "the body: it is not a JSON object; put its fields in curly brackets": [],
}


async def test_a_refusal_names_the_field_the_cause_and_the_remedy(api):
    for query, message in REFUSED_QUERIES.items():
        assert await refusal_of(api, "GET", f"/v1/casts/news/people?{query}") == message
    for message, body in REFUSED_BODIES.items():
        assert await refusal_of(api, "POST", "/v1/casts/news/corrections", json=body) == message
