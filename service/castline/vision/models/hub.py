"""The default pack, and its download from Hugging Face."""

from pathlib import Path

import huggingface_hub as client  # Its parts load on first use, which a pack in a folder never pays for.

from castline.errors import CastlineError
from castline.vision.models.manifest import DetectorSpec, EmbedderSpec, Manifest

SFACE = Manifest(
    name="sface",
    detector=DetectorSpec(
        kind="yunet",
        file="face_detection_yunet_2023mar.onnx",
        sha256="8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    ),
    embedder=EmbedderSpec(
        file="face_recognition_sface_2021dec.onnx",
        sha256="0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
    ),
)
REPOSITORIES = {
    SFACE.detector.file: "opencv/face_detection_yunet",
    SFACE.embedder.file: "opencv/face_recognition_sface",
}
PATIENCE_SECONDS = 5


def fetch(file: str) -> Path:
    """The path of one of the default pack's files in the hub's cache. Once it is there, the hub is not asked."""
    repository = REPOSITORIES[file]
    if isinstance(cached := client.try_to_load_from_cache(repository, file), str):
        return Path(cached)
    try:
        # A download retries for minutes when the hub is out of reach; this single request does not.
        client.get_hf_file_metadata(client.hf_hub_url(repository, file), timeout=PATIENCE_SECONDS)
        return Path(client.hf_hub_download(repository, file))
    except Exception as error:  # The hub's client lets the errors of its HTTP libraries through, and those vary.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise CastlineError(
            f"could not download the default models from Hugging Face ({cause}). Put these two files in one folder, "
            f"under the same names, and pass that folder with --models:\n{addresses()}"
        ) from error


def addresses() -> str:
    return "\n".join(f"  {client.hf_hub_url(repository, file)}" for file, repository in REPOSITORIES.items())
