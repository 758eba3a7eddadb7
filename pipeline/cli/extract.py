"""`mimicap extract`: the workflow's extractor, for people who want only features."""

import os
from pathlib import Path
from typing import Annotated

import typer

from mimicap.pipeline.core.errors import MimicapError


def extract(
    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO_OR_DIR...", help="Videos, or folders to search for them.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets features/*.parquet and status.parquet.")],
    backbone: Annotated[
        str, typer.Option(help="A timm model with its tag, OWNER/MODEL on the hub, siglip or c3d.")
    ] = "resnet18.a1_in1k",
    weights: Annotated[str, typer.Option(help="hub (the published ones), a URL or a file.")] = "hub",
    fps: Annotated[float, typer.Option(help="Frames sampled a second.")] = 3.0,
    size: Annotated[int | None, typer.Option(help="The input's side, if not the weights' own.")] = None,
    pool: Annotated[bool, typer.Option("--pool", help="Average C3D's pool5 over space.")] = False,
    precision: Annotated[str, typer.Option(help="auto (bfloat16 where the device has it) or float32.")] = "auto",
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    threads: Annotated[int | None, typer.Option(min=1, help="Cores to use. All by default.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace features of other videos or settings in DIR.")
    ] = False,
) -> None:
    """Turn videos into rows of (video_id, time, vector). Run it again to resume, or to add videos."""
    from pydantic import TypeAdapter, ValidationError

    from mimicap.pipeline.features.backbones import SIGLIP, VideoBackbone
    from mimicap.pipeline.features.collection import extract_collection
    from mimicap.pipeline.features.store import summary
    from mimicap.pipeline.video.scan import gather

    network = {"kind": "hub" if "/" in backbone else "timm", "name": backbone}
    network = {"c3d": {"kind": "c3d"}, "siglip": {"kind": "hub", "name": SIGLIP}}.get(backbone, network)
    options = {"weights": weights, "fps": fps, "size": size, "pool": pool, "precision": precision}
    try:
        settings: VideoBackbone = TypeAdapter(VideoBackbone).validate_python(network | options)
    except ValidationError as error:
        fault = error.errors()[0]
        option = "".join(f"--{'backbone' if name == 'name' else name}: " for name in fault["loc"][1:])
        raise MimicapError(option + fault["msg"].removeprefix("Value error, ")) from None

    rows = extract_collection(gather(videos), settings, out, device, threads or _cores(), overwrite)
    print(f"{summary(rows)}. Each video's status and reason: {out / 'status.parquet'}")
    if not any(row["vectors"] for row in rows):
        raise MimicapError("none of the files gave any features.")


def _cores() -> int:
    """Those that this process may use, which on a cluster are fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
