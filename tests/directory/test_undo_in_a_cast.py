"""An undo in a cast also takes back what the correction had done to identities."""

import pytest


def shown(site):
    """Without ids, since an undone merge gives a new one."""
    site.settle()
    return sorted(
        (
            identity.name or "",
            identity.watched,
            sorted((each.cast, each.person.screen_time) for each in identity.people),
        )
        for identity in site.directory.identities()
    )


def two_on_both_channels(site):
    for channel in "news", "sport":
        site.air(channel, *["ada", "ada", "bo"] * 4)
    assert site.groups() == [["news p1", "sport p1"], ["news p2", "sport p2"]]


@pytest.mark.parametrize("names", ["none", "identity", "both", "cast", "heir"])
def test_an_undone_merge_leaves_both_identities_as_they_were(folder_site, names):
    site, news = folder_site, folder_site.cast("news")
    two_on_both_channels(site)
    if names in ("identity", "both"):
        site.directory.name(site.identity_of("news", "p2"), "Bo")
        site.directory.watch(site.identity_of("news", "p2"))
    if names in ("both", "heir"):
        site.directory.name(site.identity_of("news", "p1"), "Ada")
    if names == "cast":
        news.name("p2", "Bo")
        news.watch("p2")
    before = shown(site)
    merge = news.merge("p2", "p1", force=True)
    assert shown(site) != before
    news.undo(merge.id)
    assert shown(site) == before


def test_a_link_made_by_hand_comes_back_with_the_merged_person_after_a_restart(folder_site):
    site = folder_site
    site.send(site.two_channels())
    site.directory.link(site.identity_of("sport", "p2"), "news", "p2")
    before = shown(site)
    merge = site.cast("news").merge("p2", "p1", force=True)
    site.restart()
    site.cast("news").undo(merge.id)
    assert shown(site) == before


def test_the_name_of_a_split_off_persons_identity_stays_in_the_gallery_and_reaches_nobody(folder_site):
    site, news = folder_site, folder_site.cast("news")
    site.air("news", *["ada"] * 8)
    before = shown(site)
    split = news.split("p1", [each.id for each in news.appearances("p1")[:3]])
    site.settle()
    naming = site.directory.name(site.identity_of("news", split.others[0]), "Twin")
    news.undo(split.id)
    site.settle()
    assert news.person("p1").name is None
    assert shown(site) == [*before, ("Twin", False, [])]
    site.directory.undo(naming.id)
    assert shown(site) == before


def test_the_name_and_watch_of_a_split_off_person_reach_nobody_once_the_split_is_undone(folder_site):
    site, news = folder_site, folder_site.cast("news")
    two_on_both_channels(site)
    before = shown(site)
    split = news.split("p1", [each.id for each in news.appearances("p1")[:3]])
    news.name(split.others[0], "Twin")
    news.watch(split.others[0])
    assert shown(site) != before
    news.undo(split.id)
    assert shown(site) == before


@pytest.mark.parametrize(
    ("action", "field", "said", "overruled"), [("name", "name", "Ada", "Adah"), ("watch", "watched", True, False)]
)
def test_an_undo_on_the_identity_does_not_revive_what_a_cast_took_back(folder_site, action, field, said, overruled):
    site, news = folder_site, folder_site.cast("news")
    two_on_both_channels(site)
    before = shown(site)
    first = getattr(news, action)("p1", **{field: said})
    site.settle()
    second = getattr(site.directory, action)(site.identity_of("news", "p1"), **{field: overruled})
    news.undo(first.id)
    site.settle()
    site.directory.undo(second.id)
    assert shown(site) == before
