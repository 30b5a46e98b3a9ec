"""Every number that the engine's behaviour depends on, as one value: `Tuning`.

A field declared with `tuned` has a range, which `scripts/tune` searches on the labelled streams or on footage. The
others are limits, or follow from what they describe. Two units recur:

- A *similarity* is the dot product of two projected faces, from about 0 for strangers to 1.
- A *match* is a similarity rescaled for the cast, so that 0 is the least that it accepts (the floor) and 1 is the very
  same face.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

HOUR = 3600.0
STREAMS, FOOTAGE = "streams", "footage"


def tuned(default: float, low: float, high: float, on: str = STREAMS) -> Any:
    return field(default=default, metadata={on: (low, high)})


@dataclass(frozen=True, slots=True)
class Quality:
    """What a face of each quality may do."""

    poor: float = 0.3
    """Under this, a face may join a person, but not found or move one."""
    clear: float = 0.6
    """From this, a face may overrule a link or calibrate the cast."""
    good: float = 0.9
    """The quality of a clear frontal face, for which the floor is set."""


@dataclass(frozen=True, slots=True)
class Centre:
    """How the part that all faces share is fitted."""

    balance: float = tuned(0.679, 0.3, 0.9)
    """Each of a person's n appearances weighs n to the minus this, or the centre would be the presenter's face."""
    unplaced_times_seen: int = 4
    """A face with no person weighs as one of so many appearances."""
    slope_ridge: float = tuned(0.235, 0.1, 1.5)
    """Holds the centre's slope in quality near zero until many faces have shown it."""
    extrapolation_ridge: float = 0.05
    """The same for finding where a good face lies."""
    refit_share: int = 4
    refit_tracks: int = 2000
    """The fit is renewed when the cast has grown by one part in `refit_share`, or by `refit_tracks`."""


@dataclass(frozen=True, slots=True)
class Floor:
    """How the least accepted similarity follows from strangers' similarities."""

    prior_spread: float = tuned(0.116, 0.08, 0.15)
    """Their standard deviation before any pair is seen."""
    prior_pairs: float = 45.0
    """How many pairs that belief is worth."""
    kept_pairs: float = 0.5
    """The weight that earlier pairs keep at each fit, since they were measured from an older centre."""
    shown_twice: float = 0.75
    """A cannot-linked pair this similar is one person, and is left out."""
    lowest: float = tuned(0.342, 0.28, 0.42)
    """The floor lies at least this far above strangers' mean."""
    chance_spreads: float = 2.7
    """And this many standard deviations of random directions, which matters for embeddings under 64 long."""
    highest: float = 0.75
    small_cast: int = 40
    """The floor keeps out the likeliest of up to so many strangers. The rest count only against absent people."""
    strictness_range: float = 0.4
    """The match by which strictness 1 raises the floor over strictness 0."""


@dataclass(frozen=True, slots=True)
class Embedder:
    """How a cast tells a model that keeps strangers far apart from one that keeps everyone close. By plain cosine."""

    known_to_spread: tuple[str, ...] = ("sface", "mobilefacenet")
    prior_cosine: float = 0.05
    """Between strangers, before any are seen."""
    far_cosine: float = 0.5
    far_faces: int = 3
    """Strangers are far apart when so many faces lie under `far_cosine` to a quarter of the rest."""
    much_closer: float = 0.5
    """Faces are in one group when their distance is under this share of strangers'."""
    identical: float = 0.999
    enough_faces: int = 24
    """If so many faces form no groups, they are one person."""
    close_cosine: float = 0.75
    several_people: float = 3.5
    """With no cannot-links, groups are taken for people only above `close_cosine` and from this count."""


@dataclass(frozen=True, slots=True)
class Rule:
    """The score of a face for a person."""

    look_match: float = tuned(0.155, 0.1, 0.45)
    look_gain: float = tuned(1.01, 0.5, 2.5)
    """A look that matches better than `look_match` adds to the score, at this rate."""
    absence: float = tuned(0.124, 0.03, 0.2)
    scene_gain: float = tuned(0.25, 0.1, 0.4)
    half_presence: float = tuned(1.13, 0.3, 3.0)
    """Someone who is out of the scene loses `absence`. Presence wins up to `scene_gain`, half of it at this much."""
    cue_gain: float = tuned(0.685, 0.1, 0.9, FOOTAGE)
    cue_gain_quality: float = tuned(0.733, 0.65, 0.95, FOOTAGE)
    full_cue_quality: float = tuned(0.414, 0.2, 0.6, FOOTAGE)
    """Where cues agree, their log-odds add to the score: at the rate `cue_gain`, times how far the face is under
    `cue_gain_quality`. Under `full_cue_quality` they count no more."""
    cue_loss: float = tuned(0.176, 0.1, 0.3, FOOTAGE)
    cue_loss_quality: float = tuned(1.16, 1.0, 1.5, FOOTAGE)
    """The same for what they take where they differ."""
    poor_allowance: float = tuned(0.211, 0.1, 0.5)
    """The match that a face needs falls with its quality, at this rate."""
    least_spreads: float = tuned(1.38, 1.0, 2.5)
    """Nothing makes up for a likeness within so many standard deviations of strangers'."""


@dataclass(frozen=True, slots=True)
class Scene:
    appearances: int = 24
    seconds: float = tuned(34.3, 10, 90)
    """So many of the latest appearances show who is in the scene, and what they say fades over these seconds."""


@dataclass(frozen=True, slots=True)
class Cues:
    """Clothes and hair. A distance is one minus their cosine."""

    prior_same: float = tuned(0.137, 0.04, 0.2, FOOTAGE)
    prior_different: float = tuned(0.524, 0.2, 0.7, FOOTAGE)
    """The typical distance for one person and for two, before a stream has shown its own."""
    prior_spread: float = tuned(0.784, 0.5, 1.2, FOOTAGE)
    """The standard deviation of their logarithms."""
    prior_pairs: float = tuned(96.3, 10, 200, FOOTAGE)
    """How many pairs that belief is worth."""
    remembered_pairs: float = 2000.0
    """What a stream has shown fades over so many later pairs."""
    least_nearness: float = 0.3
    """Only pairs at least so near in time are counted."""
    most: float = tuned(3.06, 1.5, 4.0, FOOTAGE)
    """The most log-odds that one cue gives, either way."""
    hair_weight: float = tuned(0.804, 0.0, 1.0, FOOTAGE)
    """Hair counts for less beside clothes, since the two share a light and a background."""
    half_presence: float = tuned(0.332, 0.02, 0.6, FOOTAGE)
    """The cues of someone who is only so present count half."""


@dataclass(frozen=True, slots=True)
class Confidence:
    weights: tuple[float, ...] = (-5.13, 0.33, -2.79, 2.19, 0.89, 6.06, 0.32, -1.63, 4.45)
    """In the order of `cast.rules.confidence.features`."""
    most_score: float = 0.5
    most_appearances: int = 30
    """Past these, a higher score or a better known person says no more."""
    least_change: float = 0.2
    sure: float = 0.9
    least_crossing: float = 0.04
    """It is published again when it changes by `least_change`, or by `least_crossing` to the other side of `sure`."""


@dataclass(frozen=True, slots=True)
class Links:
    switched_match: float = -0.08
    """Clear faces that match worse than this are two people, whatever the tracker says."""
    wait_seconds: float = 3 * HOUR
    """How long a link waits for a track that has not arrived."""
    awaited_tracks: int = 10_000
    awaiting_one: int = 100
    """The most tracks that links wait for, and the most links of each kind that wait for one."""
    kept_between_people: int = 64
    """Past so many cannot-links, two people stay apart for good and the links are let go."""


@dataclass(frozen=True, slots=True)
class Placement:
    """Whom a new face is compared with."""

    neighbours: int = 6
    """The people of so many of the window's closest appearances."""
    candidates: int = 4
    candidate_match: float = -0.4
    """And so many of the closest people, if they match this well."""
    plain_match: float = tuned(0.441, 0.3, 0.5)
    """A face that matches one person this well, and nobody else at all, joins them unscored."""
    good_enough_match: float = 0.3
    """A recent person who matches this well spares a search of the whole cast."""
    repeat_similarity: float = 0.97
    repeat_weight: float = 0.001
    """A face this similar to one of its person's is the same frames again, as in an advert, and weighs this much."""


@dataclass(frozen=True, slots=True)
class Windows:
    """How many appearances can still change person, and how often they are looked at again."""

    appearances: int = 256
    pieces: int = 64
    """A longer appearance retires, and its next piece continues it, so that no record grows without end."""
    doubt_share: float = 0.1
    patience_seconds: float = 300.0
    """A window is re-partitioned when the expected number of wrong new faces comes to `doubt_share` of it. Half as
    many will do after these seconds, a third after twice that, and so on."""
    most_growth: float = 1.5
    """Or when it has grown to this many times its size."""
    young_appearances: int = 128
    """A smaller window needs less doubt still, since it is cheap to look at and its people are little known."""


@dataclass(frozen=True, slots=True)
class Partition:
    floors: tuple[float, ...] = (0.45, 0.27, 0.12, -0.01, -0.01)
    """The match that a link needs at each level of C1C."""
    loyalty: float = tuned(0.0744, 0.0, 0.12)
    """What two nodes gain by having one person now, which keeps the answer calm."""
    floor_shift: float = tuned(-0.0474, -0.15, 0.1)
    partners: int = 3
    """How many of the closest clusters are scored for each node."""
    most_presence: float = tuned(1.73, 0.3, 4)
    """Presence counts up to this: two clusters gain by sharing a scene, not by the length of it."""
    near_people: int = 3
    near_match: float = -0.1
    """So many people take part for each one in the window, if they match this well."""
    newcomer_appearances: int = 8
    """Someone seen no more often than this may be a person from long ago, and is looked for in the whole cast."""
    gain_to_move: float = tuned(0.0195, 0.0, 0.08)
    """How much better another person must fit an appearance than its present one."""
    gain_to_leave: float = tuned(0.00956, 0.0, 0.1)
    """How much better another cluster must fit it than the one that C1C chose."""


@dataclass(frozen=True, slots=True)
class Looks:
    most: int = 16
    same_match: float = tuned(0.642, 0.3, 0.7)
    """Two looks that match this well become one."""
    most_weight: float = 16.0
    """A look stops growing here, so that it follows a person who changes."""


@dataclass(frozen=True, slots=True)
class Doubles:
    """When two people who were on screen together are one after all."""

    same_picture: float = 0.72
    same_picture_with_cues: float = tuned(0.5, 0.5, 0.7, FOOTAGE)
    same_picture_odds: float = 7.0
    """Two faces this similar at one moment are one picture shown twice. Less will do with these odds from cues."""
    overrule_match: float = 0.3
    overrule_spreads: float = 4.0
    """Overruling a link takes this match, and so many standard deviations above strangers."""
    overrule_fit: float = 0.85
    """The smaller half must also lie this far along the larger's mean, where the larger's own faces average 1."""
    withdraw_match: float = 0.1
    withdraw_spreads: float = 3.6
    """What it takes to keep a link and withdraw its poorer face."""
    surely_one: float = 0.85
    """This similarity is enough however widely strangers spread."""
    appearances_per_listed_link: int = 8
    appearances_per_withdrawal: int = 6


@dataclass(frozen=True, slots=True)
class Listing:
    seconds: float = 1.5
    """Of clear faces. A person stays listed down to half of it."""
    counts_fully: float = 0.8
    """Time counts fully from this quality."""
    glimpse_seconds: float = 1.0
    steady_share: float = 1 / 3
    """Once a living face has been in view for `glimpse_seconds`, at least this share of its time counts, since junk
    does not stay. With more, a few seconds of someone's profile would be listed as another person."""
    least_quality: float = tuned(0.197, 0.1, 0.3, FOOTAGE)
    """Such time counts from this quality, and lets a poor face found a person."""


@dataclass(frozen=True, slots=True)
class Crowds:
    on_screen: int = 32
    pairs: int = 4000
    """A shot is a crowd if it has more tracks on screen at once, or brings more overlapping pairs."""
    most_on_screen: int = 1000
    """A shot with more is refused."""
    spans: int = 64
    """Past so many, a person's closest two spans become one, which keeps apart more people and never fewer."""


@dataclass(frozen=True, slots=True)
class Search:
    exact_people: int = 4096
    """The people seen last are searched exactly, and the rest through HNSW."""
    spill_at_once: int = 4
    """The graph takes so many people a shot, so that a restored cast builds it while it serves."""
    degree: int = 24
    build_effort: int = 48
    effort: int = 64
    """HNSW's `M`, `ef_construction` and `ef`."""


@dataclass(frozen=True, slots=True)
class Clock:
    longest_step: float = HOUR
    """The most that one shot adds. A shot further than this behind a period is not part of it."""
    seam_seconds: float = 0.1
    """Shots this far apart have no gap between them: a producer may end a shot at its last frame's start."""
    pause_seconds: float = 60.0
    """A shot that starts so soon after a period's watermark continues it, however near a later period is."""
    periods: int = 8
    shots_to_trust: int = 16
    """An earlier period counts once it has run for the longest step, in so many shots or more."""
    longest_debt: float = 3 * HOUR
    """The clock stands for at most this long to make up for a backlog that it took for the present."""
    file_gap_seconds: float = 300.0
    """A file's longer gaps count only where they are new to the whole cast."""


@dataclass(frozen=True, slots=True)
class Memory:
    horizon: int = 50_000
    """A cast remembers this many tracks, and this many shots."""
    idle_seconds: float = 3 * HOUR
    streams: int = 2000
    """A stream loses its window when it is silent for `idle_seconds`, or is the longest silent of so many."""
    passer_by_share: float = 1 / 3
    """Someone who is not listed expires after this share of the retention period."""
    expire_at_once: int = 500


@dataclass(frozen=True, slots=True)
class Analysts:
    new_looks: int = 64
    """The most faces of a correction that are folded into looks."""
    least_share: float = 1 / 3
    """After a merge the smaller half weighs this much beside the larger, so that a search finds it."""
    off_air_seconds: float = 60.0
    """Someone who is watched is spotted again after so long off a stream."""
    visits: int = 32
    """How many of their visits to each stream are kept."""
    clear_match: float = 0.15
    clear_mismatch: float = -0.2
    """An enrolment is questioned if it matches someone of another name so well, or the name's bearer so badly."""


@dataclass(frozen=True, slots=True)
class Portraits:
    """What a cast tells the directory."""

    change: float = 0.4
    """A person is portrayed again when their summed evidence has moved by this share of its length."""
    unlisted_quality: float = 0.5
    """Someone who is not listed is portrayed if their faces are this good."""
    most_apart: int = 64
    backlog_at_once: int = 64
    """A cast that was stored before there were portraits goes through so many of its people a message."""


@dataclass(frozen=True, slots=True)
class Review:
    """The archive's search for a face, and for people who are listed twice."""

    few_people: int = 4
    sampled_people: int = 64
    """A cast of more than a few is calibrated on about so many of its people."""
    spare_matches: int = 16
    """A search scores so many more people than were asked for."""
    people: int = 5000
    pairs: int = 500
    pairs_by_look: int = 50
    """Of the people with most screen time, the closest pairs are scored, and the very closest look by look."""
    shortfall: float = 0.15
    """A pair whose score falls short by less is offered as a duplicate."""


@dataclass(frozen=True, slots=True)
class Linking:
    """How the directory links people across casts. A cosine here is on a scale where strangers average 0."""

    link: float = 0.86
    keep: float = 0.8
    """The chance from which a link is made, and down to which it is kept."""
    doubtful: float = 0.3
    """From this chance, a link that was not made is put to an analyst."""
    sure: float = 0.9995
    """From this chance, new photos are taken to show someone who is known. An import asks thousands of times."""
    stranger: float = 0.25
    """Under this cosine, a face is not that of its namesake. About 99 in 100 strangers fall short of it."""
    same_picture: float = 0.96
    """From this cosine, two photos are copies of one."""

    spreads: float = 2.86
    spreads_by_size: float = 0.24
    """The odds are even at `spreads + spreads_by_size * ln(identities)` standard deviations of strangers."""
    unseen_identities: int = 400
    """A small directory is judged as if it had so many more, since its links must hold as it grows."""
    steepness: float = 41.0
    """The log-odds that a cosine higher by 1 would add."""
    least_likeness: float = 0.345
    least_agreement: float = 0.75
    """The pictures of one human average this cosine or more with each other. Means count as no shorter than this."""
    most_needed: float = 0.86
    """However widely strangers spread, the odds are even no later than this cosine."""
    fame: float = 0.5
    most_fame: float = 12.0
    """The odds for an identity grow as this power of the number of its members, up to so many."""
    half_vote: float = 0.3
    """A member whose evidence has this weight, as a poor glimpse does, counts half in their identity's face."""
    poor_from: float = 0.75
    poor_gain: float = 2.0
    """Poor faces resemble each other. Under this quality, their variance with strangers grows at this rate."""
    least_own: float = 0.2
    """At least this share of a face counts as its own, and not as common to all."""

    known_to_be_close: tuple[tuple[str, float], ...] = (("dlib", 0.88),)
    """The plain cosine of strangers under some models, until the directory has seen it."""
    most_shared: float = 0.95
    far_spread: float = 0.105
    close_spread: float = 0.22
    """Strangers' standard deviation until it is measured, under models that keep them far apart and close."""
    least_spread: float = 0.07
    """Look-alikes do not get rarer with the length of an embedding."""
    few_identities: int = 32
    """Nothing is averaged over fewer, since it would be mostly their own faces."""
    axes: int = 32
    """How many directions are learnt in which humans differ, and in which one human's faces do."""
    faces_for_axes: int = 512
    axis_gain: float = 0.7
    """The first kind takes so many identities, and counts by this share, since they are only a sample."""
    damping: float = 0.33
    differences_a_dimension: float = 2.0
    """How far the second kind is evened out, where 1 is fully. With so few differences seen, it is half as far."""
    sampled_identities: int = 4096
    sampled_pairs: int = 16384
    growth: float = 0.25
    """The calibration is fitted again when the number of members has changed by this share."""
    drift: float = 0.02
    """A large directory keeps its centre if the new one is this near, since every face would be encoded again."""
    surprise: float = 0.1
    replaced: int = 256
    """If a fit shifts cosines by `surprise`, a directory of up to so many people places them all again."""

    shortlist: int = 64
    """So many of the closest identities are scored."""
    members_each: int = 4
    """A search that may see only some members lists so many of them for each identity that it would score."""
    reviewed: int = 16
    """A larger identity hardly moves with one portrait, so its other links are not looked at again."""


@dataclass(frozen=True, slots=True)
class Tuning:
    quality: Quality = Quality()
    centre: Centre = Centre()
    floor: Floor = Floor()
    embedder: Embedder = Embedder()
    rule: Rule = Rule()
    scene: Scene = Scene()
    cues: Cues = Cues()
    confidence: Confidence = Confidence()
    links: Links = Links()
    placement: Placement = Placement()
    windows: Windows = Windows()
    partition: Partition = Partition()
    looks: Looks = Looks()
    doubles: Doubles = Doubles()
    listing: Listing = Listing()
    crowds: Crowds = Crowds()
    search: Search = Search()
    clock: Clock = Clock()
    memory: Memory = Memory()
    analysts: Analysts = Analysts()
    portraits: Portraits = Portraits()
    review: Review = Review()
    linking: Linking = Linking()

    def but(self, changes: dict[str, Any]) -> Self:
        """A copy with some fields changed.

        >>> Tuning().but({"windows.appearances": 32}).windows.appearances
        32
        """
        tuning = self
        for path, value in changes.items():
            part, name = path.split(".")
            tuning = replace(tuning, **{part: replace(getattr(tuning, part), **{name: value})})
        return tuning

    def ranges(self, on: str) -> Iterator[tuple[str, float, float, float]]:
        """The path and value of each field that is tuned on this data, with the low and high end of its range."""
        for part in fields(self):
            for each in fields(values := getattr(self, part.name)):
                if on in each.metadata:
                    low, high = each.metadata[on]
                    yield f"{part.name}.{each.name}", getattr(values, each.name), low, high
