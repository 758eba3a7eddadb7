"""What makes a video's vectors: a network and its weights, or features that someone has published."""

from typing import Literal, Self

from pydantic import Field, model_validator

from mimicap.pipeline.core.settings import Settings

APPLIES = {
    "timm": {"name", "weights", "sha256", "size", "fps", "local_layer", "precision"},
    "c3d": {"weights", "sha256", "pool", "precision"},
    "imported": {"path", "rate"},
}


class Backbone(Settings):
    kind: Literal["timm", "c3d", "imported"] = "timm"
    # A timm model with its tag, such as resnet18.a1_in1k.
    name: str | None = Field(None, pattern=r"^\w[\w.-]*$")
    # `hub` for the published weights, `random` for tests, an http(s) URL, or a local file.
    weights: str = Field("hub", min_length=1)
    # The weights' checksum, or its first digits.
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{8,64}$")
    # The side of the network's input, where the weights' own is not wanted.
    size: int | None = Field(None, ge=16, le=2048)
    fps: float = Field(3.0, gt=0)
    # The module whose output is the local map. By default the last feature map, or a ViT's patch tokens.
    local_layer: str | None = None
    # Average C3D's pool5 over space: 512 numbers in place of 8,192.
    pool: bool = False
    # `auto` is bfloat16 on a card or CPU that has it, and float32 elsewhere.
    precision: Literal["auto", "float32"] = "auto"
    # Imported features: a folder of .npy files or an HDF5 file, and its rows a second if that is known.
    path: str | None = None
    rate: float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind == "timm" and not self.name:
            raise ValueError("a timm backbone needs a `name`, such as resnet18.a1_in1k")
        if self.kind == "imported" and not self.path:
            raise ValueError("imported features need a `path`: a folder of .npy files, or an HDF5 file")
        if idle := sorted(self.model_dump(exclude_defaults=True).keys() - APPLIES[self.kind] - {"kind"}):
            raise ValueError(f"`{idle[0]}` has no effect on a backbone of kind `{self.kind}`: remove it")
        return self
