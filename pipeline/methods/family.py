"""What the workflow asks of a family. It imports no torch, and neither may a family's module until it predicts."""

import sys
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from mimicap.pipeline.core.settings import Name, Settings
from mimicap.pipeline.drafting.settings import DraftSettings
from mimicap.pipeline.training.settings import FeatureSet

if TYPE_CHECKING:
    from mimicap.pipeline.features.packs import Pack

Row = dict[str, Any]


class Drafting(NamedTuple):
    """Captions by a vision-language model, which are written shard by shard as features are."""

    settings: DraftSettings
    prompted: bool = False  # whether the model is shown each exemplar
    clips: int | None = None  # a sample of the split


class Needs(NamedTuple):
    """What must exist before a method predicts. `Run` has each under the same name."""

    packs: Mapping[str, str] = {}  # by kind: frames, motion or local
    videos: bool = False
    hub_models: Sequence[str] = ()  # names on the hub, or folders
    files: Sequence[str] = ()  # as the config gives them
    methods: Sequence[str] = ()  # whose predictions it reads
    drafts: Drafting | None = None
    checkpoint: str | None = None  # a `model` folder that was trained elsewhere
    references: bool = False  # the dataset's captions, for `mimicap.load_features`


@dataclass(frozen=True)
class Run:
    """An item has `clip_id`, `number`, `exemplar`, its `tree`, `start`, `end` and, if they are needed, its `video`."""

    items: list[Row]
    packs: dict[str, "Pack"]
    hub_models: dict[str, Path]
    files: dict[str, Path]
    methods: dict[str, list[Row]]
    drafts: list[Row]
    model: Path | None
    device: str
    dataset: str
    trained_on: str  # the dataset to learn from: itself, unless it has no training split
    features: str
    seed: int


class Family(Settings):
    """A subclass is a family, its fields are the settings, and an instance is a method: a row of the table."""

    # Whether it has a run for each of `seeds`.
    seeded: ClassVar[bool] = False
    # Whether it is scored with exemplars. `caption` is, though it does not read them.
    has_exemplars: ClassVar[bool] = True
    # Whether a report may mark it as the best. A baseline that wins a column by construction is not.
    ranked: ClassVar[bool] = True
    # The top-level section of the config that its settings start from, if not the one of its own name.
    section: ClassVar[str | None] = None

    family: str
    features: Name | None = None  # a feature set, for a method that reads packs

    @property
    def meaning(self) -> str:
        """What the method does, for a report: by default, the first paragraph of its class's or module's docstring."""
        docstring = type(self).__doc__ or sys.modules[type(self).__module__].__doc__ or ""
        return " ".join(docstring.strip().split("\n\n")[0].split()) or f"A method of the family {self.family}."

    @property
    def trains(self) -> bool:
        """Whether the `train` rule makes a model for it."""
        return False

    @property
    def features_are_fixed(self) -> bool:
        """Whether it can use no feature set but its own, whatever the config's `features` says."""
        return False

    @property
    def training_key(self) -> Any:
        """Equal for two methods if training gives them the same model."""
        return None

    def needs(self, features: FeatureSet | None) -> Needs:
        return Needs(packs={"frames": features.frames} if features else {})

    @abstractmethod
    def predict(self, run: Run) -> Iterable[Row]:
        """Each item that it can answer, with its `caption` and any other column of the predictions table."""
