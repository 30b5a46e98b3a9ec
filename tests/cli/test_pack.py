import shutil

import pytest
from typer.testing import CliRunner

from castline.cli.main import app
from castline.errors import CastlineError
from castline.vision import load_pack
from castline.vision.models import hub
from castline.vision.models.manifest import EmbedderSpec

YUNET, SFACE = hub.REPOSITORIES


def pack(*arguments):
    return CliRunner().invoke(app, ["pack", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture
def cached(shared, tmp_path, monkeypatch):
    """The default pack's files as the hub's client would leave them, with a stand-in for SFace.

    The download itself is tested in tests/vision/test_packs.py.
    """
    ours = load_pack(shared / "models")
    files = {YUNET: shutil.copyfile(ours.detector.path, tmp_path / "a"), SFACE: ours.embedder.path}
    stand_in = EmbedderSpec(file=SFACE, sha256=ours.manifest.embedder.sha256)
    monkeypatch.setattr(hub, "SFACE", hub.SFACE.model_copy(update={"embedder": stand_in}))
    monkeypatch.setattr(hub, "fetch", files.__getitem__)
    return files


def test_a_fetched_pack_passes_the_check_and_is_mended_by_fetching_again(cached, tmp_path):
    folder = tmp_path / "new" / "pack"
    assert "The pack sface is in" in pack("fetch", folder)
    assert "sface is whole, and runs on cpu" in pack("check", folder, "--device", "cpu")
    (folder / SFACE).write_bytes(b"cut short")
    with pytest.raises(CastlineError, match=f"{SFACE}: its SHA-256"):
        pack("check", folder)
    del cached[YUNET]  # It is whole, so it is not asked for.
    pack("fetch", folder)
    assert load_pack(folder).name == "sface"


def test_a_wrong_download_is_not_put_in_the_folder(cached, tmp_path):
    cached[YUNET].write_bytes(b"another model")
    with pytest.raises(CastlineError, match="its SHA-256"):
        pack("fetch", tmp_path / "pack")
    assert not (tmp_path / "pack").exists()


@pytest.mark.parametrize(("place", "cause"), [("a/pack", "a folder that can be written"), ("", "holds another pack")])
def test_an_unfit_folder_is_explained(cached, tmp_path, place, cause):
    (tmp_path / "pack.toml").touch()
    with pytest.raises(CastlineError, match=cause):
        pack("fetch", tmp_path / place)
