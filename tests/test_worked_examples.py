"""The worked examples in docs/explanation are what the code gives, also after the next tuning."""

import numpy as np
import pytest
from msgspec.structs import replace

from castline.directory import calibration as of_directory
from castline.directory.odds import Odds
from castline.likeness import calibration as of_cast
from castline.likeness.evidence import of_face
from castline.likeness.rule import score
from castline.likeness.scale import Scale
from castline.tuning import Tuning
from tests.shared import ROOT

MODEL, DIMENSION, TUNING = "mobilefacenet", 128, Tuning()


def rows_of(page, header):
    """The cells of the table whose header starts so."""
    table = (ROOT / "docs/explanation" / page).read_text().split(header)[1].split("\n\n")[0]
    return [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]


def photos_at(cosine, strangers):
    """Two clear photos with this cosine, on the scale where strangers average 0."""
    plain = strangers + cosine * (1 - strangers)
    vectors = np.zeros((2, DIMENSION))
    vectors[:, :2] = [1, 0], [plain, np.sqrt(1 - plain**2)]
    return [of_face(vector.tolist(), TUNING.quality.good) for vector in vectors]


@pytest.mark.parametrize("row", rows_of("engine.md", "| face | quality |"), ids=lambda row: row[0])
def test_the_score_of_a_face(row):
    quality, similarity, presence, cues, shown = map(float, row[1:])
    scale = Scale(of_cast.untaught(MODEL, DIMENSION, TUNING), TUNING)
    face = {"quality": quality, "similarity": similarity, "resemblance": similarity}
    assert round(score(scale, **face, presence=presence, cues=cues, crowding=0.0), 2) == shown


@pytest.mark.parametrize("row", rows_of("linking.md", "| identities | luck |"), ids=lambda row: row[0])
def test_the_chance_of_a_link(row):
    identities, luck, *shown = (float(cell.replace(",", "")) for cell in row)
    calibration = replace(of_directory.untaught(MODEL, DIMENSION, TUNING), identities=int(identities))
    odds = Odds(calibration, TUNING.linking)
    chances = [odds.chance(*photos_at(cosine, calibration.shared)) for cosine in (0.45, 0.5, 0.6)]
    assert chances == pytest.approx(shown, abs=0.01)
    assert odds.chance(*photos_at(luck, calibration.shared)) == pytest.approx(0.5, abs=0.05)
