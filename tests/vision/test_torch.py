"""The torch back end against ONNX Runtime: on torch's CPU device, and on a GPU too where there is one."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from castline.errors import CastlineError
from castline.vision import Video, Worker
from castline.vision.models.onnx_networks import OnnxNetworks
from castline.vision.models.packs import Model
from tests.cli.command import eventually
from tests.vision.clips import jpeg, scenery, still, write

if not os.environ.get("CI"):
    pytest.importorskip("torch", reason="needs torch; run `scripts/setup gpu`")

import torch

from castline.vision.gpu import TorchNetworks
from castline.vision.gpu.batcher import Batcher

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
torch.set_num_threads(1)

BACKBONE = """
    centred = Sub(image, half)
    scaled = Mul(centred, small)
    wide = Conv<strides=[2, 2], auto_pad="SAME_UPPER">(scaled, kernel)
    normal = BatchNormalization<epsilon=0.001>(wide, gain, bias, bias, gain)
    bent = PRelu(normal, slope)
    mixed = Conv<group=4, pads=[1, 1, 1, 1]>(bent, depthwise, bias)
    summed = Add(mixed, bent)
    means = GlobalAveragePool(summed)
    gate = HardSigmoid(means)
    gated = Mul(summed, gate)
    pooled = AveragePool<kernel_shape=[14, 14], strides=[14, 14]>(gated)
"""
HEADS = {
    "flatten": """
        dropped = Dropout(pooled)
        flat = Flatten(dropped)
        dense = Gemm<transB=1>(flat, matrix)
        embedding = BatchNormalization(dense, gain, bias, bias, gain)
    """,
    "view and normalise": """
        shape = Shape(pooled)
        zero = Constant<value=int64 {0}>()
        axes = Constant<value=int64[1] {0}>()
        rest = Constant<value=int64[1] {-1}>()
        count = Gather(shape, zero)
        counts = Unsqueeze(count, axes)
        sizes = Concat<axis=0>(counts, rest)
        flat = Reshape(pooled, sizes)
        columns = Transpose<perm=[1, 0]>(matrix)
        dense = MatMul(flat, columns)
        length = ReduceL2<axes=[1]>(dense)
        embedding = Div(dense, length)
    """,
}


def with_embedder(pack, body, gain=1.0):
    """A pack whose embedder is a small graph with random weights, built as the common families are."""
    header = '<ir_version: 8, opset_import: ["": 13]> embedder (float[1,3,112,112] image) => (float[1,N] embedding)'
    model, random = onnx.parser.parse_model(f"{header} {{ {body} }}"), np.random.default_rng(0)
    shapes = {"kernel": (4, 3, 3, 3), "depthwise": (4, 1, 3, 3), "slope": (4, 1, 1), "bias": 4, "matrix": (4, 64)}
    weights = {name: random.normal(size=shape) for name, shape in shapes.items()}
    weights |= {"half": 0.5, "small": 0.5 * gain, "gain": random.uniform(1, 2, 4)}
    model.graph.initializer.extend(numpy_helper.from_array(np.float32(value), key) for key, value in weights.items())
    return replace(pack, embedder=Model(Path("mine.onnx"), model.SerializeToString()))


def cosine(a, b):
    return np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


def assert_same_faces(reference, ours, images, side=640):
    expected, found = reference.find(images, side), ours.find(images, side)
    assert [len(faces) for faces in found] == [len(faces) for faces in expected]
    pairs = [
        (face, min(faces, key=lambda other: np.abs(other[0].box - face[0].box).max()))
        for wanted, faces in zip(expected, found, strict=True)
        for face in wanted
    ]
    for (a, aligned_a), (b, aligned_b) in pairs:
        np.testing.assert_allclose([*b.box, *b.landmarks.flat], [*a.box, *a.landmarks.flat], atol=0.001)
        assert (b.score, aligned_b.zoom) == pytest.approx((a.score, aligned_a.zoom), rel=0.01)
        assert aligned_b.misfit == pytest.approx(aligned_a.misfit, abs=0.1)
    theirs, mine = reference.embed([a[1] for a, _ in pairs]), ours.embed([b[1] for _, b in pairs])
    assert min(map(cosine, theirs, mine)) >= 0.999


@pytest.fixture(scope="module", params=DEVICES)
def in_torch(request, pack):
    return TorchNetworks(pack, request.param)


def test_a_mixed_batch_gives_the_faces_of_onnx_runtime(shared, networks, in_torch, mother):
    dinner = [still(shared / "videos/dinner.mp4", seconds, 1280, 720) for seconds in (38.5, 52.5)]
    kitchen = still(shared / "videos/kitchen.mp4", 3.8, 700, 533)
    assert_same_faces(networks, in_torch, [dinner[0], kitchen, np.zeros_like(dinner[0]), mother, dinner[1]])


def test_no_step_needs_a_kernel_that_cuda_compiles_at_run_time(in_torch, mother):
    """The image has no compiler cache to write to. torch compiles `prod`, and many operators on complex numbers."""
    with torch.profiler.profile(acc_events=True) as profile:
        in_torch.embed([aligned for _, aligned in in_torch.find([mother], 320)[0]])
    used = {event.name for event in profile.events()}
    assert {"aten::topk", "aten::grid_sampler"} <= used
    assert not used & {"aten::prod", "aten::complex", "aten::view_as_complex"}


def test_a_crowd_is_capped_alike(networks, in_torch, crowd):
    scores = ([face.score for face, _ in back_end.find([crowd], 640)[0]] for back_end in (networks, in_torch))
    np.testing.assert_allclose(*scores, atol=0.002)


@pytest.mark.parametrize("device", DEVICES)
def test_half_precision_keeps_the_answers(pack, networks, mother, device):
    in_half = TorchNetworks(pack, device, half=True)
    assert in_half.detector.dtype == in_half.embedder.dtype == torch.float16
    assert_same_faces(networks, in_half, [mother], side=320)


def test_a_network_that_overflows_half_precision_keeps_full(pack):
    loaded = TorchNetworks(with_embedder(pack, BACKBONE + HEADS["flatten"], gain=1e5), "cpu", half=True)
    assert (loaded.detector.dtype, loaded.embedder.dtype) == (torch.float16, torch.float32)


def test_sources_that_share_the_device_get_their_own_shots(pack, worker, in_torch, mother, father, tmp_path):
    clips = [write(tmp_path / f"{number}.mp4", [image] * 20) for number, image in enumerate([mother, father])]
    shared_worker = Worker(pack, in_torch)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda clip: list(shared_worker.shots(Video(clip), stream="s")), clips))
    for clip, [shot] in zip(clips, results, strict=True):
        [[expected]], [track] = (found.tracks for found in worker.shots(Video(clip), stream="s")), shot.tracks
        assert (track.id, track.start, track.end) == (expected.id, expected.start, expected.end)
        assert cosine(track.embedding, expected.embedding) >= 0.999


def test_calls_that_wait_for_the_device_become_one_batch():
    batches, device = [], threading.Lock()
    batcher = Batcher(lambda items: batches.append(sorted(items)) or [-item for item in items], device)
    with ThreadPoolExecutor(3) as pool:
        with device:
            results = pool.map(batcher, [[1, 2], [3], [4, 5]])
            eventually(lambda: len(batcher.waiting) == 3)
        assert list(results) == [[-1, -2], [-3], [-4, -5]]
    assert batches == [[1, 2, 3, 4, 5]]


@pytest.mark.parametrize("head", HEADS)
def test_other_embedders_run_in_both_back_ends(pack, mother, father, head):
    other = with_embedder(pack, BACKBONE + HEADS[head])
    reference, ours = OnnxNetworks(other), TorchNetworks(other, "cpu")
    faces = [found[0][1] for found in reference.find([mother, father], 320)]
    np.testing.assert_allclose(ours.embed(faces), reference.embed(faces), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    ("last", "named"),
    [
        ("last = Softsign(pooled)", "the operator Softsign"),
        (
            "last = MaxPool<kernel_shape=[2, 2], dilations=[2, 2]>(pooled)",
            r"this form of MaxPool \(with this dilations",
        ),
    ],
)
def test_an_operator_that_torch_lacks_is_named_at_load(pack, last, named):
    other = with_embedder(pack, f"{BACKBONE} {last} embedding = Flatten(last)")
    assert Worker(other).faces_in(jpeg(scenery(1)[0])) == []
    with pytest.raises(CastlineError, match=f"mine.onnx: the torch back end lacks {named}.*--device cpu"):
        TorchNetworks(other, "cpu")


def test_auto_takes_a_gpu_exactly_where_there_is_one(pack):
    assert Worker(pack, "auto").device == DEVICES[-1]


@pytest.mark.skipif("cuda" in DEVICES, reason="needs a machine without a GPU")
def test_cuda_without_a_gpu_is_explained(pack):
    with pytest.raises(CastlineError, match=r"--device cuda: .*--device cpu"):
        Worker(pack, "cuda")
