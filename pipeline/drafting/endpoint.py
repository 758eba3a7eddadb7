"""A model behind an OpenAI-compatible endpoint: vLLM, Ollama, llama.cpp, `transformers serve`."""

import base64
import io
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import openai
from PIL import Image

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.drafting.questions import TEMPERATURE, Answer, Question
from mimicap.pipeline.drafting.settings import DraftSettings

KEY = "OPENAI_API_KEY"
# The protocol has no way to begin an answer, so the prompt asks for it, and the model spends tokens on it.
BEGIN = ' Answer in one short sentence that begins "{opening}". If it cannot be seen, answer "unknown".'
SPARE_TOKENS = 24
LONGEST_CAUSE = 300


class Endpoint:
    def __init__(self, settings: DraftSettings) -> None:
        assert settings.endpoint, "without an address, the client would choose one"
        self.settings = settings
        self.client = openai.OpenAI(
            base_url=settings.endpoint,
            api_key=os.environ.get(KEY) or "none",  # the client insists on one, and local servers ignore it
            timeout=settings.timeout,
            max_retries=settings.retries,
        )

    def answer(self, frames: Sequence[np.ndarray], questions: Sequence[Question]) -> Iterator[list[Answer]]:
        """One request a sample, since many servers ignore `n`."""
        images = [{"type": "image_url", "image_url": {"url": _data_url(frame)}} for frame in frames]
        for question in questions:
            yield [self._sample(images, question, sample) for sample in range(question.samples)]

    def _sample(self, images: list[dict[str, Any]], question: Question, sample: int) -> Answer:
        prompt = question.prompt + (BEGIN.format(opening=question.opening) if question.opening else "")
        content: Any = [*images, {"type": "text", "text": prompt}] if images else prompt
        try:
            reply = self.client.chat.completions.create(
                model=self.settings.model,
                messages=[{"role": "user", "content": content}],
                max_tokens=question.max_tokens + SPARE_TOKENS,
                temperature=TEMPERATURE if sample else 0,
                seed=sample,
            )
            text = (reply.choices[0].message.content or "").strip()
        except openai.OpenAIError as error:
            raise self._failure(error) from None  # a server's message may quote the key
        except (AttributeError, IndexError, TypeError, ValueError):
            raise MimicapError(
                f"{self.settings.endpoint}: its reply is not a chat completion. "
                "Check that `endpoint` is the base URL of the API, which most often ends in /v1."
            ) from None
        if question.stop:
            text = re.split(f"[{re.escape(question.stop)}]", text)[0].strip('"* ')
        return Answer(text)

    def _failure(self, error: openai.OpenAIError) -> MimicapError:
        settings = self.settings
        if isinstance(error, openai.APITimeoutError):
            cause, fix = f"it gave no reply in {settings.timeout:g} s", "Raise `timeout`, or use fewer `frames`"
        elif isinstance(error, openai.APIConnectionError):
            cause, fix = "it cannot be reached", "Start the server, or correct `endpoint`"
        elif isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
            cause, fix = f"it refused access (HTTP {error.status_code})", f"Put a valid key in the variable {KEY}"
        elif isinstance(error, openai.RateLimitError | openai.InternalServerError):
            cause = f"it is busy or failing, after {settings.retries + 1} tries ({_said(error)})"
            fix = "Run the same command again later"
        else:
            cause = f"it refused the request ({_said(error)})"
            fix = f"Check that it is the API's base URL, and serves `{settings.model}` as a model that reads images"
        return MimicapError(f"{settings.endpoint}: {cause}. {fix}.")


def _said(error: Exception) -> str:
    """The server's own words, without the key, and without anything that a terminal would obey."""
    text = str(error).replace(os.environ[KEY], "[key]") if os.environ.get(KEY) else str(error)
    return "".join(character if character.isprintable() else " " for character in text[:LONGEST_CAUSE])


def _data_url(frame: np.ndarray) -> str:
    jpeg = io.BytesIO()
    Image.fromarray(frame).save(jpeg, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
