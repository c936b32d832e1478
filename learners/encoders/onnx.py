"""The one place that loads onnxruntime."""

import os
from pathlib import Path
from typing import Any


def open_session(model: str | bytes, fold_into: Path | None = None) -> Any:
    """With `fold_into`, the model is also written there with its constants worked out."""
    # Official builds report usage to their maker unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a second gains little, and its thread would not survive a fork
    options.log_severity_level = 4
    if fold_into:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(fold_into)
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
