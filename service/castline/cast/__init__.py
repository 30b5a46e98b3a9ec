"""The online engine: shots in, updates out.

| folder | holds | may change state |
| --- | --- | --- |
| `steps` | what is done with a shot, in the order that `engine` calls it | through the writer |
| `corrections` | what is done with an analyst's correction | through the writer |
| `writer` | every change, and the updates that announce it | yes |
| `rules` | functions that read the cast and return a judgement | no |
| `state` | the stored records, their indexes, and `Cast`, the view that the rest reads | |
"""

from castline.cast.engine import Engine
from castline.settings import Settings

__all__ = ["Engine", "Settings"]
