"""Small shots for the tests of offline clustering."""

ADA, BEN = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)


def track(name, start, embedding=ADA, seconds=1):
    return {"id": name, "start": start, "end": start + seconds, "embedding": list(embedding)}


def shot(*tracks, **fields):
    start, end = min((t["start"] for t in tracks), default=0), max((t["end"] for t in tracks), default=0)
    return {"stream": "news", "id": f"s{start}", "start": start, "end": end, "model": "m", "tracks": tracks} | fields
