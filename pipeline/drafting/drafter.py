"""Ask a vision-language model about a clip's frames: for a draft, or for captions in the form of exemplars."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mimicap.pipeline.drafting.consensus import rank_by_consensus
from mimicap.pipeline.drafting.facts import agreed, checked_fact, probes
from mimicap.pipeline.drafting.questions import Answer, Model, Question
from mimicap.pipeline.drafting.replies import Replies, reply_keys
from mimicap.pipeline.drafting.settings import DraftSettings

if TYPE_CHECKING:
    import torch

    from mimicap.pipeline.drafting.checker import Checker

CAPTION_TOKENS, PROMPTED_TOKENS, TEXT_TOKENS = 16, 48, 256
# The checker sees this many captions, and one of its logits is worth this much of a word that all samples share.
SHORTLIST, CHECKER_WEIGHT = 5, 0.1
COPY_THE_FORM = (
    'Here is a sentence about something else: "{exemplar}"\n'
    "Describe this video in one sentence with the same grammatical structure. Do not copy its content."
)


class Draft(NamedTuple):
    """A plain sentence with no full stop, and simple lower-case sentences about its nouns."""

    caption: str
    facts: tuple[str, ...]


def caption_questions(settings: DraftSettings) -> list[Question]:
    # A small model rambles unless its answer is begun. A served one is free to write "Two men".
    opening, stop = ("", ".\n") if settings.endpoint else ("A", ".,\n")
    return [Question(prompt, opening, stop, CAPTION_TOKENS, settings.samples_a_prompt) for prompt in settings.prompts]


class Drafter:
    """`folders` maps a hub name to a folder that holds the model. It is loaded when a reply is not in `replies`.

    `device` may be a function that gives the device, which is then called once, and only if a model is loaded.
    """

    def __init__(
        self,
        settings: DraftSettings,
        device: "str | torch.device | Callable[[], torch.device]" = "cpu",
        folders: Mapping[str, Path] = {},
        replies: Path | None = None,
    ) -> None:
        self.settings, self.folders, self.replies = settings, folders, Replies(replies)
        self._wanted_device = device

    def draft(self, frames: Sequence[np.ndarray]) -> Draft:
        """The caption is empty if the model wrote no sentence."""
        questions = caption_questions(self.settings)
        texts = [answer.text for answers in self._answer(frames, questions) for answer in answers]
        caption = self._choose(frames, rank_by_consensus(texts, self.settings.agreement))
        return Draft(caption, self._facts(frames, caption) if self.settings.facts else ())

    def prompted(self, frames: Sequence[np.ndarray], exemplars: Sequence[str]) -> list[str]:
        """For each exemplar, what the model writes when asked to copy its form."""
        prompts = [COPY_THE_FORM.format(exemplar=exemplar) for exemplar in exemplars]
        questions = [Question(prompt, stop=".\n", max_tokens=PROMPTED_TOKENS) for prompt in prompts]
        return [answers[0].text.strip('" ') for answers in self._answer(frames, questions)]

    def ask(self, prompt: str) -> str:
        """The model's answer to text alone."""
        return self._answer([], [Question(prompt, max_tokens=TEXT_TOKENS)])[0][0].text

    def _choose(self, frames: Sequence[np.ndarray], gains: Mapping[str, float]) -> str:
        shortlist = list(gains)[:SHORTLIST]
        if len(shortlist) < 2 or self.settings.endpoint or not self.settings.checker:
            return shortlist[0] if shortlist else ""
        seen = frames[::2]  # a frame costs it as much as three captions
        (key,) = reply_keys(_identity(self.settings.checker), seen, [shortlist])
        if (logits := self.replies.read(key)) is None:
            logits = self._checker.logits(seen, shortlist)
            self.replies.write(key, shortlist, logits)
        merits = [gains[caption] + CHECKER_WEIGHT * logit for caption, logit in zip(shortlist, logits, strict=True)]
        return shortlist[np.argmax(merits)]

    def _facts(self, frames: Sequence[np.ndarray], caption: str) -> tuple[str, ...]:
        asked = probes(caption)
        questions = [probe.question for probe in asked]
        if self.settings.endpoint:
            # Not every server gives probabilities, so two views must agree. The mirror makes two of a lone frame.
            first, last = (self._answer([view], questions) for view in (frames[0], frames[-1][:, ::-1]))
            answers = [agreed([*one, *other]) for one, other in zip(first, last, strict=True)]
        else:
            answers = [only for (only,) in self._answer(frames, questions)]
        facts = (checked_fact(probe, answer, caption) for probe, answer in zip(asked, answers, strict=True))
        return tuple(fact for fact in facts if fact)

    def _answer(self, frames: Sequence[np.ndarray], questions: Sequence[Question]) -> list[list[Answer]]:
        """Each question's answers. The model is asked only for those that are not kept."""
        model = f"served {self.settings.model}" if self.settings.endpoint else _identity(self.settings.model)
        keys = dict(zip(questions, reply_keys(model, frames, questions), strict=True))
        found = {question: self.replies.read(key) for question, key in keys.items()}
        if missing := [question for question, answers in found.items() if answers is None]:
            for question, answers in zip(missing, self._model.answer(frames, missing), strict=True):
                self.replies.write(keys[question], question, answers)
                found[question] = answers
        return [[Answer(*answer) for answer in found[question]] for question in questions]

    @cached_property
    def _device(self) -> "str | torch.device":
        return self._wanted_device() if callable(self._wanted_device) else self._wanted_device

    @cached_property
    def _model(self) -> Model:
        """Each import takes seconds, which a run on kept replies need not spend."""
        if self.settings.endpoint:
            from mimicap.pipeline.drafting.endpoint import Endpoint

            return Endpoint(self.settings)
        from mimicap.pipeline.drafting.local import LocalModel

        return LocalModel(self.folders.get(self.settings.model, self.settings.model), self._device)

    @cached_property
    def _checker(self) -> "Checker":
        from mimicap.pipeline.drafting.checker import Checker

        assert self.settings.checker
        return Checker(self.folders.get(self.settings.checker, self.settings.checker), self._device)


def _identity(model: str) -> str:
    """What a reply's key knows of a model. A folder is known by its files, which training again would change."""
    if not (folder := Path(model)).is_dir():
        return model
    files = {file.name: file.stat() for file in sorted(folder.iterdir()) if file.is_file()}
    return " ".join(f"{name} {found.st_size} {found.st_mtime_ns}" for name, found in files.items())
