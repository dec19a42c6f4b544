"""The image model: downloaded once or taken from a folder, then compiled into the cache."""

import hashlib
import os
from pathlib import Path

import numpy as np

from floorfix.core.errors import SetupError
from floorfix.core.files import cache_folder, replacing
from floorfix.core.progress import log
from floorfix.vision.encoding.encoder import GRAPH, POSITIONS, WIDTH

MODEL = "facebook/dinov2-small"
WEIGHTS = "model.safetensors"
RECIPE = "int8-3"  # names how weights become features; change it with the graph, the decoder or the grid


def prepare(source: Path | None = None, name: str = "") -> Path:
    """Return the folder of a compiled encoder. A site records the folder's name, and asks for it again."""
    encoders = cache_folder() / "encoders"
    if name and (encoders / name / GRAPH).exists():
        return encoders / name
    weights = _find_weights(source)
    with weights.open("rb") as file:
        folder = encoders / f"dinov2-small-{RECIPE}-{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"
    if name and name != folder.name:
        raise SetupError(
            f"the site was built with the encoder {name}, but {weights} gives {folder.name}; "
            "name the right folder with --encoder, or build the site again"
        )
    if not (folder / GRAPH).exists():
        _compile(weights, folder)
    return folder


def _find_weights(source: Path | None) -> Path:
    if source := source or (Path(given) if (given := os.environ.get("FLOORFIX_ENCODER")) else None):
        if not (source / WEIGHTS).is_file():
            raise SetupError(f"{source}: this folder has no {WEIGHTS}; copy that of {MODEL} into it")
        return source / WEIGHTS

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MODEL, WEIGHTS), str):
        return Path(cached)
    log.info("Downloading the image model %s (88 MB, only once)", MODEL)
    try:
        return Path(hf_hub_download(MODEL, WEIGHTS))
    except Exception as error:  # the hub, its HTTP client and its storage back end each have their own kinds
        raise SetupError(
            f"the image model could not be downloaded ({type(error).__name__}). On a machine with a network, "
            f"save {WEIGHTS} from https://huggingface.co/{MODEL} in a folder; then give that folder as "
            "--encoder FOLDER, or in the variable FLOORFIX_ENCODER"
        ) from error


def _compile(path: Path, folder: Path) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from floorfix.vision.encoding.graph import build_graph

    try:
        weights = load_file(path)
        positions = weights["embeddings.position_embeddings"][0, 1:]
        side = round(len(positions) ** 0.5)
        positions, graph = positions.reshape(side, side, WIDTH), build_graph(weights)
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise SetupError(f"{path}: these are not the weights of {MODEL} ({error!r})") from error
    with replacing(folder / POSITIONS) as scratch:
        np.save(scratch, positions)
    with replacing(folder / GRAPH) as scratch:
        scratch.write_bytes(graph)
