"""Joins a downloaded base model with what Heedful trained, and quantises the result. It takes seconds, and runs once."""

import logging
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from learners.encoders.onnx import open_session
from learners.reading.bases import TOKENISER_FILE, Base
from learners.reading.pieces import write_pieces
from learners.reading.runtime import mapped_weights

if TYPE_CHECKING:
    from onnx import ModelProto

BASE_PREFIX = "base."


def assemble(base: Base, folder: Path) -> None:
    if TOKENISER_FILE in base.checksums:
        write_pieces(folder)
    for earlier in folder.glob(f"{base.name}-*.onnx"):
        earlier.unlink()
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        whole, folded, small = (Path(scratch, f"{name}.onnx") for name in ("whole", "folded", "small"))
        whole.write_bytes(joined(base, folder).SerializeToString())
        open_session(str(whole), fold_into=folded)  # only a constant can be quantised, and each is behind a transpose
        _quantise(folded, small)
        small.replace(base.assembled(folder))


def joined(base: Base, folder: Path) -> "ModelProto":
    import onnx

    graph, pretrained = onnx.load(base.trained(".graph"), format="protobuf"), mapped_weights(folder)
    with np.load(base.trained(".npz"), allow_pickle=False) as changes:
        for weight in graph.graph.initializer:
            if weight.name.startswith(BASE_PREFIX):
                change = changes[weight.name] * changes[f"{weight.name}:scale"] if weight.name in changes else 0
                weight.raw_data = np.asarray(
                    pretrained[weight.name.removeprefix(BASE_PREFIX)] + change, "<f4"
                ).tobytes()
    return graph


def _quantise(source: Path, target: Path) -> None:
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    heads = [node.name for node in onnx.load(source).graph.node if "head" in node.name]
    logging.disable(logging.WARNING)  # it advises on the root logger, which would write over the screen
    try:
        # Seven bits, since eight overflow on processors without VNNI.
        quantize_dynamic(source, target, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_exclude=heads)
    finally:
        logging.disable(logging.NOTSET)
