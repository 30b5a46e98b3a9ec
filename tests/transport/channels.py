from itertools import islice

from castline.simulator import Broadcast

CASTS = "news", "sport", "weather", "arts"
"""With three partitions, each is home to at least one."""


def interleaved(count, casts=CASTS, **options):
    channels = [islice(Broadcast(cast, seed=seed, **options), count) for seed, cast in enumerate(casts)]
    return [shot for moment in zip(*channels, strict=True) for shot in moment]
