"""The torch back end beside unbatched eager torch. Run `python -m tests.benchmarks.gpu [DEVICE]`.

The peer is the same graphs in single precision, given one frame or one face a call. Decoding is left out of both.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from castline.vision import load_pack
from castline.vision.faces.search import SEARCH_SIDE
from castline.vision.gpu import TorchNetworks
from castline.vision.models.devices import cuda_obstacle
from castline.vision.models.onnx_networks import OnnxNetworks
from tests.benchmarks.worker import MODELS, decoded, row, table

PIECE = 8
"""The frames, or faces, that one source brings at a time."""
REPEATS = 3


def rate(job, items, threads, size):
    """Items a second. Every call ends with its results on the host, so the device is done when the clock stops."""
    calls, best = [items[start : start + size] for start in range(0, len(items), size)], float("inf")
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(1 + REPEATS):
            began = time.perf_counter()
            list(pool.map(job, calls))
            best = min(best, time.perf_counter() - began)
    return len(items) / best


def faces_of(networks, images):
    return [aligned for found in networks.find(images, SEARCH_SIDE) for _, aligned in found]


def least_cosine(networks, reference, images):
    """Each of ONNX Runtime's faces against the nearest of ours, as two of like certainty may change places."""
    ours, theirs = (np.array(back_end.embed(faces_of(back_end, images))) for back_end in (networks, reference))
    ours, theirs = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in (ours, theirs))
    return (theirs @ ours.T).max(axis=1).min()


def main(device="cuda"):
    if device == "cuda" and (obstacle := cuda_obstacle()):
        print(f"Not measured: {obstacle}.")
        return
    sources, count = (32, 512) if device == "cuda" else (2, 16)
    pack = load_pack(MODELS)
    images = [frame.to_ndarray(format="bgr24") for frame in islice(decoded(), 0, 3 * count, 3)]
    table("run", "frames a second", "faces a second", "over the peer", "least cosine with ONNX Runtime")
    peer = None
    for name, half, threads, size in [
        ("unbatched", False, 1, 1),
        (f"{sources} sources, batched", None, sources, PIECE),
    ]:
        networks = TorchNetworks(pack, device, half=half)
        frames = rate(lambda some, networks=networks: networks.find(some, SEARCH_SIDE), images, threads, size)
        faces = rate(networks.embed, faces_of(networks, images), threads, size)
        peer = peer or (frames, faces)
        cosine = least_cosine(networks, OnnxNetworks(pack), images[:: count // 16])
        row(name, f"{frames:.0f}", f"{faces:.0f}", f"{frames / peer[0]:.1f}, {faces / peer[1]:.1f}", f"{cosine:.4f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
