"""What the families that are trained on packs share."""

from typing import Self

from pydantic import PositiveInt, TypeAdapter, model_validator

from mimicap.model.options import Options, Steering
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.settings import Name, Text
from mimicap.pipeline.methods.family import Family, Needs, Row, Run
from mimicap.pipeline.training.networks import Network
from mimicap.pipeline.training.settings import FeatureSet, Training


class TrainedFamily(Family):
    seeded = True

    features: Name
    model: Options
    training: Training = Training()
    beam: PositiveInt
    steering: Steering = Steering()  # only a network that steers its search reads it
    checkpoint: Text | None = None  # a `model` folder to predict with, as it is
    fine_tune: Text | None = None  # one to start training from

    @property
    def network(self) -> Network:
        return TypeAdapter(Network).validate_python({"family": self.family, "model": self.model})

    @property
    def trains(self) -> bool:
        return not self.checkpoint

    @property
    def features_are_fixed(self) -> bool:
        return bool(self.checkpoint or self.fine_tune)

    @property
    def training_key(self) -> tuple[object, ...]:
        return self.network, self.training, self.checkpoint, self.fine_tune

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.checkpoint and self.fine_tune:
            raise ValueError("give `checkpoint` or `fine_tune`, and not both")
        return self

    def needs(self, features: FeatureSet | None) -> Needs:
        return Needs(packs=self.network.packs(features) if features else {}, checkpoint=self.checkpoint)

    def predict(self, run: Run) -> list[Row]:
        from mimicap.pipeline.core.devices import acquire_device, tune_host
        from mimicap.pipeline.training.checkpoint import load_checkpoint
        from mimicap.pipeline.training.prompts import Prompts, describe

        assert run.model
        tune_host()
        config, captioner = load_checkpoint(run.model)
        if (family := config.network.family) != self.family:
            raise MimicapError(f"{run.model}: it is a `{family}` model. Set the method's `family` to that.")
        config.check_recipes({kind: pack.recipe for kind, pack in run.packs.items()}, run.model)
        # A network that reads no syntax says the same for all of a clip's exemplars, so it is asked once.
        asks = [(item["clip_id"], item["tree"] if config.network.syntax else "") for item in run.items]
        distinct = list(dict.fromkeys(asks))
        prompts = Prompts(config, run.packs, [clip for clip, _ in distinct], [tree for _, tree in distinct])
        with acquire_device(run.device) as device:
            found = describe(captioner.to(device), config, prompts, self.beam, self.steering)
        answers = dict(zip(distinct, found, strict=True))
        return [item | answers[ask] for item, ask in zip(run.items, asks, strict=True)]
