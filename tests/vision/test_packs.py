import hashlib
import os
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from castline.errors import CastlineError
from castline.vision import Worker, load_pack
from castline.vision.models import hub
from castline.vision.models.manifest import EmbedderSpec

YUNET, SFACE = hub.REPOSITORIES
YUNET_URL = f"/opencv/face_detection_yunet/resolve/main/{YUNET}"
SFACE_URL = f"/opencv/face_recognition_sface/resolve/main/{SFACE}"

# The hub's client reads its settings on import, so each load has a process of its own. The real SFace is not at hand,
# so the default pack is told the hash of the file that stands in for it.
LOAD_DEFAULT = """
import sys
from castline.errors import CastlineError
from castline.vision import load_pack
from castline.vision.models import hub
embedder = hub.SFACE.embedder.model_copy(update={"sha256": sys.argv[1]})
hub.SFACE = hub.SFACE.model_copy(update={"embedder": embedder})
try:
    print(load_pack(None).name)
except CastlineError as error:
    print(error)
"""


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def folder(shared, tmp_path):
    return shutil.copytree(shared / "models", tmp_path / "pack", copy_function=shutil.copyfile)


def edit(folder, old, new):
    manifest = folder / "pack.toml"
    manifest.write_text(manifest.read_text().replace(old, new))


def test_a_manifest_saved_on_windows_reads_the_same(folder, pack):
    edit(folder, pack.manifest.embedder.sha256, pack.manifest.embedder.sha256.upper())
    manifest = folder / "pack.toml"
    manifest.write_text(manifest.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_pack(folder).manifest == pack.manifest


def test_one_number_serves_all_three_channels(folder, pack):
    edit(folder, str(list(pack.manifest.embedder.mean)), "127.5")
    edit(folder, str(list(pack.manifest.embedder.std)), "128")
    embedder = load_pack(folder).manifest.embedder
    assert (embedder.mean, embedder.std) == ((127.5, 127.5, 127.5), (128, 128, 128))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('sha256 = "b7', 'sha256 = "00', r"mobilefacenet.onnx: its SHA-256 is b7\w+, but the pack wants 00"),
        ("mobilefacenet.onnx", "other.onnx", "other.onnx: No such file"),
        ("[embedder]", "[embedder", "pack.toml: not valid TOML .*line 9"),
        ('"yunet"', '"retinaface"', "pack.toml: detector.kind: it is not one of the choices; give 'yunet'"),
        ("mean =", "means =", "pack.toml: embedder.means: there is no such field"),
        ("58.395", "0", r"pack.toml: embedder.std\[0\]: .*above 0"),
        ('name = "mobilefacenet"', "", "pack.toml: name: it is missing"),
    ],
)
def test_a_faulty_pack_is_explained(folder, old, new, message):
    edit(folder, old, new)
    with pytest.raises(CastlineError, match=message):
        load_pack(folder)


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone", "No such file"), ("pack/pack.toml", "Not a directory"), ("", f"(?s)no pack.toml.*{SFACE_URL}")],
)
def test_what_is_not_a_pack_is_explained(folder, name, message):
    with pytest.raises(CastlineError, match=message):
        load_pack(folder.parent / name)


@pytest.mark.parametrize(("role", "other"), [("detector", "embedder"), ("embedder", "detector"), ("embedder", None)])
def test_a_model_that_does_not_fit_its_role_is_explained(folder, pack, role, other):
    spec = getattr(pack.manifest, role)
    content = getattr(pack, other).content if other else b"version https://git-lfs.github.com/spec/v1"
    (folder / spec.file).write_bytes(content)
    edit(folder, spec.sha256, sha256(content))
    with pytest.raises(CastlineError, match=f"{spec.file}: does not run as"):
        Worker(load_pack(folder))


def test_the_two_default_files_need_no_manifest(folder, pack, monkeypatch):
    (folder / "pack.toml").unlink()
    (folder / "mobilefacenet.onnx").rename(folder / SFACE)
    with pytest.raises(CastlineError, match=f"{SFACE}: its SHA-256 is .* wants 0ba9fbfa"):
        load_pack(folder)
    stand_in = EmbedderSpec(file=SFACE, sha256=pack.manifest.embedder.sha256)
    monkeypatch.setattr(hub, "SFACE", hub.SFACE.model_copy(update={"embedder": stand_in}))
    assert load_pack(folder).name == "sface"


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path, b"")
        self.send_response(200 if content else 403)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{sha256(content)}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.files.get(self.path, b""))

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in(pack):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.files, server.asked = {YUNET_URL: pack.detector.content, SFACE_URL: pack.embedder.content}, []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def load_default(pack, tmp_path):
    def load_default(port):
        settings = {
            "PATH": os.environ["PATH"],
            "HF_ENDPOINT": f"http://127.0.0.1:{port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }
        command = [sys.executable, "-c", LOAD_DEFAULT, pack.manifest.embedder.sha256]
        return subprocess.run(command, env=settings, capture_output=True, text=True, check=True)

    return load_default


def test_the_default_pack_is_downloaded_once(stand_in, load_default):
    assert load_default(stand_in.server_port).stdout == "sface\n"
    assert {YUNET_URL, SFACE_URL} <= set(stand_in.asked)
    stand_in.asked.clear()
    assert load_default(stand_in.server_port).stdout == "sface\n"
    assert stand_in.asked == []


def test_a_wrong_download_is_refused_and_the_remedy_works(stand_in, load_default, pack):
    stand_in.files[SFACE_URL] = b"another model"
    message = load_default(stand_in.server_port).stdout
    assert f"{SFACE}: its SHA-256 is {sha256(b'another model')}" in message
    Path(message.partition("delete ")[2].partition(" and fetch")[0]).unlink()
    stand_in.files[SFACE_URL] = pack.embedder.content
    assert load_default(stand_in.server_port).stdout == "sface\n"


def test_a_refusing_hub_is_not_retried(stand_in, load_default):
    stand_in.files.clear()
    message = load_default(stand_in.server_port).stdout
    assert all(part in message for part in ("403", "--models", YUNET_URL, SFACE_URL))
    assert stand_in.asked == [YUNET_URL]


def test_a_hub_out_of_reach_says_which_files_to_put_where(load_default):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        result = load_default(unheard.getsockname()[1])
    assert all(part in result.stdout for part in ("in one folder", "--models", YUNET_URL, SFACE_URL))
    assert result.stderr == ""
