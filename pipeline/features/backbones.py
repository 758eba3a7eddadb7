"""What makes a video's vectors. Each kind of backbone says where its weights lie, fetches them and builds itself."""

import hashlib
import re
from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal
from urllib.parse import urlsplit

import yaml
from pydantic import Discriminator, Field, Tag, model_serializer, model_validator

from mimicap.pipeline.core import downloads, hub
from mimicap.pipeline.core.caches import cache_path
from mimicap.pipeline.core.downloads import DOWNLOADS
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.paths import HUB_MODEL
from mimicap.pipeline.core.settings import Settings
from mimicap.pipeline.video.sampling import AtRate, Sampling, Seeded, Windows

if TYPE_CHECKING:
    from mimicap.pipeline.features.encoder import Encoder

C3D_URL = "https://download.openmmlab.com/mmaction/recognition/c3d/c3d_sports1m_pretrain_20201016-dcc47ddc.pth"
SIGLIP = "google/siglip-base-patch16-224"
OTHERWISE = "Or set the backbone's `weights` to a file that you have."
# A checkpoint of format 1 lists all of these for a backbone of any kind, at these values where they do not apply.
STORED_KEYS = {"kind": "timm", "name": None, "weights": "hub", "sha256": None, "size": None, "fps": 3.0}
STORED_KEYS |= {"local_layer": None, "pool": False, "precision": "auto", "path": None, "rate": None}


class BackboneKind(Settings):
    has_local_maps: ClassVar[bool] = False

    kind: str

    @model_validator(mode="before")
    @classmethod
    def _only_its_own_keys(cls, given: Any) -> Any:
        idle = sorted(given.keys() & STORED_KEYS.keys() - cls.model_fields.keys()) if isinstance(given, dict) else []
        for key in idle:
            if STORED_KEYS[key] not in (given[key], yaml.safe_load(str(given[key]))):
                kind = given.get("kind", "timm")
                raise ValueError(f"`{key}` has no effect on a backbone of kind `{kind}`: remove it")
        return {key: value for key, value in given.items() if key not in idle} if idle else given

    @model_serializer(mode="wrap")
    def _as_stored(self, dump: Any, options: Any) -> Any:
        return dump(self) if options.exclude_defaults else STORED_KEYS | dump(self)


class NetworkBackbone(BackboneKind):
    """A kind that makes vectors from videos."""

    # `hub` for the published weights, `random` for tests, an http(s) URL, or a local file.
    weights: str = Field("hub", min_length=1)
    # The weights' checksum, or its first digits.
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{8,64}$")
    # `auto` is bfloat16 on a card or CPU that has it, and float32 elsewhere.
    precision: Literal["auto", "float32"] = "auto"

    @property
    def origin(self) -> str:
        """Where the weights come from."""
        return self.weights

    @property
    def expected_sha256(self) -> str | None:
        return self.sha256

    @abstractmethod
    def build(self, weights: Path | None, local: Seeded | None) -> tuple["Encoder", Sampling]:
        """The network, and which frames it is given. Import it here: planning must not wait for torch."""

    def weights_file(self) -> str | None:
        """The path at which the weights are expected, or None for a backbone that has none."""
        if not self.origin.startswith(("http://", "https://")):
            return None if self.weights == "random" else self.weights
        # The digest keeps apart two addresses that end in the same name.
        name = re.sub(r"[^\w.-]", "_", urlsplit(self.origin).path.rpartition("/")[2]) or "weights"
        return f"{DOWNLOADS}/{hashlib.sha256(self.origin.encode()).hexdigest()[:8]}/{name}"

    def fetch(self, weights: Path) -> None:
        downloads.from_url(self.origin, weights, self.expected_sha256, OTHERWISE)

    def ensure_weights(self) -> Path | None:
        """The weights for a command outside the workflow: the project's copy, or one in the user's cache."""
        if (expected := self.weights_file()) is None:
            return None
        path = Path(expected)
        if not path.exists() and expected != self.weights:
            path = cache_path("mimicap", *path.relative_to(DOWNLOADS).parts)
            if not path.exists():
                self.fetch(path)
        return path

    def checksum(self, weights: Path | None) -> str:
        """The SHA-256 of the weights, or `random`. It is checked here too, for a file put in place by hand."""
        if self.weights == "random":
            return "random"
        if weights is None or not weights.is_file():
            raise MimicapError(
                f"{weights or self.weights_file()}: the backbone's weights are not there. "
                "Put the file there, or correct the backbone's `weights`."
            )
        found, expected = downloads.sha256_of(weights), self.expected_sha256
        if expected and not found.startswith(expected.lower()):
            raise MimicapError(
                f"{weights}: its SHA-256 is {found}, which should start with {expected}. "
                "Get the file again, or correct the backbone's `sha256`."
            )
        return found


class Timm(NetworkBackbone):
    has_local_maps = True

    kind: Literal["timm"] = "timm"
    # A timm model with its tag, such as resnet18.a1_in1k.
    name: str = Field(pattern=r"^\w[\w.-]*$")
    # The side of the network's input, where the weights' own is not wanted.
    size: int | None = Field(None, ge=16, le=2048)
    fps: float = Field(3.0, gt=0)
    # The module whose output is the local map. By default the last feature map, or a ViT's patch tokens.
    local_layer: str | None = None

    @property
    def origin(self) -> str:
        return f"{hub.HUB}/timm/{self.name}" if self.weights == "hub" else self.weights

    def weights_file(self) -> str | None:
        return f"{DOWNLOADS}/timm/{self.name}.safetensors" if self.weights == "hub" else super().weights_file()

    def fetch(self, weights: Path) -> None:
        if self.weights != "hub":
            return super().fetch(weights)
        from mimicap.pipeline.features.timm_encoder import timm_config

        if not (config := timm_config(self.name)).hf_hub_id:
            raise MimicapError(f"timm has no published weights for `{self.name}`. {OTHERWISE}")
        return hub.fetch(config.hf_hub_id, weights, config.hf_hub_filename or "model.safetensors", OTHERWISE)

    def build(self, weights: Path | None, local: Seeded | None) -> tuple["Encoder", Sampling]:
        from mimicap.pipeline.features.timm_encoder import timm_encoder

        return timm_encoder(self, weights, local is not None), local or AtRate(self.fps)


class C3d(NetworkBackbone):
    kind: Literal["c3d"]
    # Average pool5 over space: 512 numbers in place of 8,192.
    pool: bool = False

    @property
    def origin(self) -> str:
        return C3D_URL if self.weights == "hub" else self.weights

    @property
    def expected_sha256(self) -> str | None:
        return self.sha256 or ("dcc47ddc" if self.origin == C3D_URL else None)

    def build(self, weights: Path | None, local: Seeded | None) -> tuple["Encoder", Sampling]:
        from mimicap.pipeline.features.c3d_encoder import c3d_encoder

        return c3d_encoder(weights, self.pool), Windows()


class Hub(NetworkBackbone):
    """Any image model that transformers loads. Its `weights` may be a folder, in place of the hub's."""

    has_local_maps = True

    kind: Literal["hub"]
    name: str = Field(pattern=f"^{hub.NAME}$")
    fps: float = Field(3.0, gt=0)

    @property
    def origin(self) -> str:
        return f"{hub.HUB}/{self.name}"

    def weights_file(self) -> str:
        owner, model = self.name.split("/")
        return HUB_MODEL.format(owner=owner, model=model) if self.weights == "hub" else self.weights

    def ensure_weights(self) -> Path:
        return hub.cached(self.name) if self.weights == "hub" else Path(self.weights)

    def checksum(self, weights: Path | None) -> str:
        if not (files := sorted(weights.glob("*.safetensors")) if weights else []):
            raise MimicapError(
                f"{weights or self.weights_file()}: it holds no .safetensors file. Put the model's files there, or "
                "correct the backbone's `name` or `weights`."
            )
        return "+".join(NetworkBackbone.checksum(self, file) for file in files)

    def build(self, weights: Path | None, local: Seeded | None) -> tuple["Encoder", Sampling]:
        from mimicap.pipeline.features.hub_encoder import hub_encoder

        return hub_encoder(self.name, weights or self.ensure_weights(), local is not None), local or AtRate(self.fps)


class Imported(BackboneKind):
    """Published features: a folder of .npy files or an HDF5 file, and its rows a second if that is known."""

    kind: Literal["imported"]
    path: str = Field(min_length=1)
    rate: float | None = Field(None, gt=0)


def _kind_of(given: Any) -> Any:
    return given.get("kind", "timm") if isinstance(given, dict) else getattr(given, "kind", "timm")


_FromVideos = Annotated[Timm, Tag("timm")] | Annotated[C3d, Tag("c3d")] | Annotated[Hub, Tag("hub")]
VideoBackbone = Annotated[_FromVideos, Discriminator(_kind_of)]
Backbone = Annotated[_FromVideos | Annotated[Imported, Tag("imported")], Discriminator(_kind_of)]


def fetch(backbone: VideoBackbone, weights: Path) -> None:
    """The stage."""
    backbone.fetch(weights)
