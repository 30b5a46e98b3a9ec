import base64

import pytest

from castline.errors import CastlineError
from castline.runtime.webhooks import Webhooks

SECRET = base64.b64encode(bytes(range(32))).decode()
DESK = (
    f'[[webhook]]\nname = "desk"\nurl = "https://user:hunter2@desk.example/in?key=hunter2"\nsecret = "whsec_{SECRET}"\n'
)


def read(folder, text):
    (path := folder / "webhooks.toml").write_text(text, "utf-8-sig", newline="\r\n")
    return Webhooks.read(path)


def test_a_webhook_is_for_its_casts_or_for_all(tmp_path):
    webhooks = read(tmp_path, DESK + DESK.replace('"desk"', '"sport"').replace('="', '"') + 'casts = ["sport"]')
    assert (webhooks.names_for("news"), webhooks.names_for("sport")) == (["desk"], ["desk", "sport"])
    assert [webhook.key for webhook in webhooks] == [bytes(range(32))] * 2
    assert "hunter2" not in repr(list(webhooks))
    assert Webhooks().names_for("news") == read(tmp_path, "# None yet.").names_for("news") == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (DESK + DESK, "webhook 2 repeats an earlier name"),
        (DESK + 'cast = ["news"]', "unknown key"),
        (DESK + 'casts = "news"', "casts as a list"),
        (DESK + "casts = []", "casts as a list"),
        (DESK.replace('"desk"', "7"), "needs a name"),
        (DESK.replace("https", "ftp"), "needs a url"),
        (DESK.replace("https://", ""), "needs a url"),
        (DESK.replace("hunter2@", "hunter2/@"), "needs a url"),
        (DESK.replace(".example", ".example:70000"), "needs a url"),
        (DESK.replace("whsec_", ""), "needs a secret"),
        (DESK.replace(SECRET, SECRET[:20]), "needs a secret"),
        (DESK.replace(SECRET, f"é{SECRET}"), "needs a secret"),
        (DESK.replace('"whsec_', "whsec_"), "is not TOML"),
        (DESK.replace("[[webhook]]", "[webhook]"), r"must hold \[\[webhook\]\] tables"),
        (DESK.replace("webhook", "token"), r"must hold \[\[webhook\]\] tables"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_a_mistake_is_explained_without_quoting_a_credential(tmp_path, text, words):
    with pytest.raises(CastlineError, match=words) as error:
        read(tmp_path, text)
    assert "hunter2" not in str(error.value)
    assert SECRET[:12] not in str(error.value)


def test_a_url_given_in_place_of_the_file_is_not_quoted(tmp_path):
    with pytest.raises(CastlineError, match="give --webhooks a TOML file's path") as error:
        Webhooks.read(tmp_path / "https://user:hunter2@desk.example")
    assert "hunter2" not in str(error.value)


def test_a_folder_is_empty_or_holds_the_file(tmp_path):
    (tmp_path / "..data").mkdir()
    assert not Webhooks.read(tmp_path).are_given
    (misnamed := tmp_path / "hooks.toml").write_text(DESK)
    with pytest.raises(CastlineError, match="No such file"):
        Webhooks.read(tmp_path)
    misnamed.rename(tmp_path / "webhooks.toml")
    assert Webhooks.read(tmp_path).names_for("news") == ["desk"]
