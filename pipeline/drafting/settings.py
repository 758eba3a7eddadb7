"""The settings of a draft. This module imports no torch, since planning reads it."""

from urllib.parse import urlsplit

from pydantic import Field, field_validator

from mimicap.pipeline.core.settings import Settings

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
DEFAULT_CHECKER = "google/siglip-base-patch16-224"
PROMPTS = (
    "Write a very short caption: who or what is doing what?",
    "What is happening in this video? Answer in one short sentence.",
)
LOCAL_SAMPLES = 6


class DraftSettings(Settings):
    # A hub name or a folder. With an `endpoint`, the name under which it serves the model.
    model: str = Field(DEFAULT_MODEL, min_length=1)
    # The base URL of an OpenAI-compatible server, such as http://localhost:8000/v1. Frames are sent there.
    endpoint: str | None = None
    frames: int = Field(3, ge=1, le=32)
    # Each frame's longer side, in pixels.
    size: int = Field(512, ge=64, le=1024)
    prompts: tuple[str, ...] = Field(PROMPTS, min_length=1, max_length=8)
    # Captions drawn for each prompt. Unset, it is 6, or 1 from an endpoint, where each is a request to pay for.
    samples: int | None = Field(None, ge=1, le=32)
    # A word counts for a caption if more than this share of the samples have it. Higher is shorter and safer.
    agreement: float = Field(0.5, ge=0, le=1)
    # An image-text model that helps to choose among the samples: a hub name, a folder, or null. Not for an endpoint.
    checker: str | None = Field(DEFAULT_CHECKER, min_length=1)
    facts: bool = True
    # Seconds that an endpoint has for one request, and how many times a failed request is sent again.
    timeout: float = Field(120, gt=0)
    retries: int = Field(3, ge=0, le=10)

    @field_validator("endpoint")
    @classmethod
    def _plain_address(cls, endpoint: str | None) -> str | None:
        if endpoint is not None:
            address = urlsplit(endpoint)
            if address.scheme not in ("http", "https") or not address.hostname:
                raise ValueError("write the server's base URL, such as http://localhost:8000/v1")
            if address.username or address.password or address.query:
                raise ValueError("write the address alone, and put the key in the variable OPENAI_API_KEY")
        return endpoint

    @property
    def hub_models(self) -> list[str]:
        """The models that are loaded on this machine."""
        if self.endpoint:
            return []
        return [self.model, self.checker] if self.checker else [self.model]

    @property
    def samples_a_prompt(self) -> int:
        return self.samples or (1 if self.endpoint else LOCAL_SAMPLES)
