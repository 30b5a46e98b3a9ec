"""Compares faces: a search for one, a person's look-alikes, and the people who may be listed twice."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from castline.archive.queries import airtime, trail
from castline.archive.queries.kept_faces import evidence_of, faces_of
from castline.archive.queries.reading import Reading
from castline.errors import InvalidError
from castline.likeness import calibration, rule
from castline.likeness.evidence import QUALITY, WEIGHT, Array, mean_quality, of_face
from castline.likeness.scale import Scale
from castline.messages import plain_name
from castline.messages.api import Duplicate, Match, Person
from castline.messages.identities import LookAlike
from castline.tuning import Tuning

TUNING = Tuning()
LIMITS = TUNING.review


def check_dimension(reading: Reading, embedding: Sequence[float]) -> None:
    if reading.dimension and reading.dimension != len(embedding):
        raise InvalidError(
            f"cast {reading.name!r} holds embeddings of dimension {reading.dimension}, not {len(embedding)}; "
            f"embed with its model, {reading.model!r}"
        )


def search(reading: Reading, embedding: Sequence[float], limit: int) -> list[Match]:
    check_dimension(reading, embedding)
    closest = _closest(reading, of_face(embedding, TUNING.quality.good), TUNING.quality.good, limit)
    found = reading.people(key for key, _, _ in closest)
    return [Match(person=found[key], similarity=round(cosine, 3), accepted=score > 0) for key, score, cosine in closest]


def look_alikes(reading: Reading, own: list[int], limit: int) -> list[LookAlike]:
    """Those who match some people of one human, or nearly, and never shared the screen with them."""
    if not (faces := faces_of(reading, own)):
        return []
    row = np.vstack(list(faces.values())).sum(axis=0)
    scores = {
        key: score
        for key, score, _ in _closest(reading, row, mean_quality(row), limit + len(own))
        if key not in own and score > -LIMITS.shortfall
        if not any(airtime.were_together(reading, key, other) for other in own)
    }
    found = reading.people(list(scores)[:limit])
    return [LookAlike(cast=reading.name, person=person, accepted=scores[key] > 0) for key, person in found.items()]


def _closest(reading: Reading, row: Array, quality: float, limit: int) -> list[tuple[int, float, float]]:
    """People, each with the rule's score and the cosine. Those whom the rule accepts come first."""
    everyone = reading.column("SELECT key FROM people WHERE cast_key = :cast AND NOT not_a_face AND NOT former")
    keys, people = evidence_of(reading, sorted(everyone), "search")
    if not keys:
        return []
    scale = _scale(reading, people)
    face = scale.project_one(row)
    similarity, cosine = scale.project(people) @ face, _directions(people) @ _directions(row[None])[0]
    closest = np.argsort(-similarity, kind="stable")[: limit + LIMITS.spare_matches].tolist()
    faces = faces_of(reading, [keys[index] for index in closest])
    scores = {
        index: _score(
            scale,
            similarity.item(index),
            quality,
            float((scale.project(faces.get(keys[index], people[index, None])) @ face).max()),
            len(keys),
        )
        for index in closest
    }
    best = sorted(closest, key=lambda index: (-max(scores[index], 0), -cosine[index]))[:limit]
    return [(keys[index], scores[index], cosine.item(index)) for index in best]


def duplicates(reading: Reading, limit: int) -> list[Duplicate]:
    """Namesakes, then the most alike. Nobody is offered who shared the screen or was told apart."""
    listed = reading.rows(
        """SELECT key, (SELECT trim(plain) FROM names WHERE names.key = people.name) FROM people
           WHERE cast_key = :cast AND listed AND NOT former ORDER BY screen_time DESC, key LIMIT :most""",
        most=LIMITS.people,
    )
    keys, people = evidence_of(reading, [key for key, _ in listed], "duplicates")
    if not keys:
        return []
    directions, names, apart = _directions(people), dict(listed), trail.told_apart(reading)
    by_name: dict[str, list[int]] = {}
    for row, key in enumerate(keys):
        by_name.setdefault(names[key], []).append(row)
    namesakes = [pair for name, rows in by_name.items() if name for pair in islice(combinations(rows, 2), limit)]

    def offered() -> Iterator[Duplicate]:
        for longer, briefer in dict.fromkeys(namesakes + _near_misses(reading, keys, people)):
            pair = keys[briefer], keys[longer]
            person, into = reading.people(pair).values()
            if not (frozenset(pair) in apart or _differ(person, into) or airtime.were_together(reading, *pair)):
                person, into = (into, person) if person.name and not into.name else (person, into)
                cosine = float(directions[longer] @ directions[briefer])
                yield Duplicate(person=person, into=into, similarity=round(cosine, 3))

    return list(islice(offered(), limit))


def _differ(first: Person, second: Person) -> bool:
    return bool(first.name and second.name and plain_name(first.name) != plain_name(second.name))


def _near_misses(reading: Reading, keys: list[int], people: Array) -> list[tuple[int, int]]:
    """The pairs of rows that the rule would join, or nearly, the best first."""
    scale, count = _scale(reading, people), len(keys)
    means, quality = scale.project(people), (people[:, QUALITY] / people[:, WEIGHT]).tolist()
    similarity = means @ means.T
    rows, columns = np.divmod(np.flatnonzero(similarity > scale.least_likeness + scale.crowding(count)), count)
    rows, columns = rows[rows < columns], columns[rows < columns]
    order = np.argsort(-similarity[rows, columns], kind="stable")[: LIMITS.pairs]
    pairs = list(zip(rows[order].tolist(), columns[order].tolist(), strict=True))
    kept = faces_of(reading, sorted({keys[row] for pair in pairs[: LIMITS.pairs_by_look] for row in pair}))
    faces = {key: scale.project(rows) for key, rows in kept.items()}

    def score(pair: tuple[int, int]) -> float:
        one, other = (faces.get(keys[row], means[row, None]) for row in pair)
        poorer = min(quality[row] for row in pair)
        return _score(scale, similarity.item(pair), poorer, float((one @ other.T).max()), count)

    scores = {pair: score(pair) for pair in pairs}
    return sorted((pair for pair in pairs if scores[pair] > -LIMITS.shortfall), key=lambda pair: -scores[pair])


def _score(scale: Scale, similarity: float, quality: float, resemblance: float, headcount: int) -> float:
    scene = {"presence": rule.NEUTRAL, "cues": 0.0, "crowding": 0.0}
    score = rule.score(scale, similarity=similarity, quality=quality, resemblance=resemblance, **scene)
    return score - scale.crowding(headcount)


def _scale(reading: Reading, people: Array) -> Scale:
    return Scale(calibration.of_people(reading.model, people, TUNING), TUNING)


def _directions(evidence: Array) -> Array:
    sums = evidence[:, :QUALITY]
    directions: Array = sums / (np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(1e-9))
    return directions
