"""A made-up day of television, in which politicians of several parties are on four channels."""

import asyncio
import random
from datetime import UTC, datetime

from tests.cast.studio import Studio
from tests.dashboard.network import thumbnail_of

CHANNELS = "Evening News", "Business", "Parliament", "Regional"
PARTIES = {
    "Maren Okafor": "Harbour Party",
    "Tomas Reyes": "Civic Union",
    "Ines Varga": "Greens",
    "Jun Halloran": "Harbour Party",
    "Priya Lindqvist": "Liberal Alliance",
    "Omar Castellan": "Civic Union",
    "Hana Brandt": "Farmers' League",
    "Leo Marsh": None,
}
PROGRAMMES = "Breakfast", "Question Hour", "Midday Report", "The Debate", "News at Six"
HOUR = 3600


async def election(site, start, hours=15, parties=PARTIES):
    """The last channel is not watched for one hour."""
    studio, chance, shots = Studio(), random.Random(1), []
    for channel in CHANNELS:
        time = start
        while time < start + hours * HOUR:
            seconds, hour = chance.choice([30, 60]), (time - start) // HOUR
            is_busy = chance.random() < (0.2, 0.5, 0.3, 0.15, 0.7)[int(hour) // 3 % 5]
            shown = chance.choices(list(parties), [1 / (rank + 2) for rank in range(len(parties))]) * is_busy
            each = {"thumbnail": thumbnail_of(shown[0])} if shown else {}
            if (channel, hour) != (CHANNELS[-1], 4):
                shot = studio.shot(*shown, seconds=seconds, at=time, stream=channel, each=each)
                shots.append(shot.model_copy(update={"cast": channel}))
            time += seconds
    await site.send(shots)
    for name, party in parties.items():
        await site.enrol(name, name, attributes={"Party": party} if party else {})
    await asyncio.to_thread(site.director.catch_up)


def schedule(start):
    def at(hour):
        return datetime.fromtimestamp(start + hour * HOUR, UTC).isoformat()

    rows = [
        f"{channel},{at(3 * place)},{at(3 * place + 3)},{title}"
        for channel in CHANNELS
        for place, title in enumerate(PROGRAMMES)
    ]
    return "\n".join(["channel,start,end,title", *rows])
