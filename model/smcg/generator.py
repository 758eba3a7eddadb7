"""The encoder-decoder-reconstructor of Figure 2, and the two trained baselines as settings of it."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from mimicap.model.attention import AdditiveAttention, Memory
from mimicap.model.batch import Batch, Padded, Prompt, take
from mimicap.model.captioner import Captioner, State
from mimicap.model.layers import Dropout, Lstm
from mimicap.model.options import SmcgOptions
from mimicap.model.smcg.cells import ModulatedCell, PlainCell
from mimicap.model.smcg.reconstructors import SyntaxReconstructor, VideoReconstructor
from mimicap.model.smcg.syntax_encoder import SyntaxEncoder
from mimicap.model.smcg.teacher_forcing import modulated_states

Context = tuple[Memory, Memory | None]  # the video and the syntax, each with a row an item


class Smcg(Captioner):
    def __init__(self, options: SmcgOptions, widths: Mapping[str, int], words: int, syntax_tokens: int) -> None:
        super().__init__(widths)
        self.options = options
        self._compiled: Callable[..., State] | None = None
        width, attention = options.width, options.attention_width
        self.dropout = Dropout(options.dropout)

        self.video_encoder = Lstm(widths["frames"], width, batch_first=True)
        self.video_attention = AdditiveAttention(width, width, attention)
        if options.control != "none":
            self.syntax_encoder = SyntaxEncoder(syntax_tokens, options.syntax_embedding_width, width)
            self.syntax_attention = AdditiveAttention(width, width, attention)
            self.first_state = nn.Linear(width, 2 * width)

        # W_x [w; z^v] in two halves, so that training can take the words' half out of the time loop.
        self.embedding = nn.Embedding(words, width)
        self.from_word = nn.Linear(width, 4 * width, bias=False)
        self.from_video = nn.Linear(width, 4 * width, bias=False)
        self.cell = (
            ModulatedCell(width, options.modulation_width, options.normalisation == "batch")
            if options.control == "modulate"
            else PlainCell(width, options.control == "concatenate")
        )
        self.classifier = nn.Linear(width, words)
        # Unit-variance embeddings would drown the video, which arrives as an LSTM's much smaller output.
        nn.init.normal_(self.embedding.weight, std=0.25)

        if options.video_weight:
            self.video_reconstructor = VideoReconstructor(width, attention, widths["frames"])
        if options.syntax_weight:
            self.syntax_reconstructor = SyntaxReconstructor(
                width, attention, syntax_tokens, options.syntax_embedding_width
            )

    def calibrate(self, sample: Prompt) -> None:
        super().calibrate(sample)
        if sample.syntax is not None and self.options.control != "none":
            self.syntax_encoder.calibrate(sample.syntax.ids)

    def begin(self, prompt: Prompt) -> tuple[Context, State]:
        # The encoder reads left to right, so the padding on the right reaches no real state.
        frames = self.standardised(prompt)["frames"]
        encoded, _ = self.video_encoder(self.dropout(frames.values))  # Eq. 1
        video = take(self.video_attention.remember(encoded, frames.mask), prompt.clip)
        if self.options.control == "none":
            zeros = self.classifier.weight.new_zeros(len(prompt.clip), 1, self.options.width)
            return (video, None), (zeros, zeros)
        assert prompt.syntax is not None
        syntax = Padded(self.syntax_encoder(prompt.syntax.ids), prompt.syntax.mask)  # Eq. 2
        # The paper leaves the first state open. From zeros, the first word would have nothing to attend with.
        first = self.first_state(syntax.last()[:, None]).tanh().float().chunk(2, -1)
        return (video, self.syntax_attention.remember(*syntax)), first

    def step(self, context: Context, state: State, words: Tensor, position: int) -> tuple[Tensor, State]:
        state = self._advance(context, state, self.from_word(self.embedding(words)), position, None)
        return self.classifier(state[0]).log_softmax(-1), state  # Eq. 6

    def losses(self, batch: Batch, epoch: int = 0) -> dict[str, Tensor]:
        prompt, words, options = batch.prompt, batch.words, self.options
        decoded = self._teacher_force(batch)
        logits = self.classifier(self.dropout(words.unpad(decoded.values)))
        caption = functional.cross_entropy(logits, words.unpad(words.ids), reduction="sum") / len(words.ids)
        terms = {"caption": caption, "total": options.caption_weight * caption}  # Eq. 9
        if options.video_weight:
            terms["video"] = self.video_reconstructor(decoded, take(prompt.video["frames"], prompt.clip))
            terms["total"] = terms["total"] + options.video_weight * terms["video"]
        if options.syntax_weight:
            terms["syntax"] = self.syntax_reconstructor(decoded, prompt.syntax)
            terms["total"] = terms["total"] + options.syntax_weight * terms["syntax"]
        return terms

    def activation_bytes(self, words: int, syntax: int, frames: int) -> int:
        """Each token and frame passes through two LSTMs, and meets each word in two attentions."""
        return 4 * (syntax + frames) * (40 * self.options.width + 2 * words * self.options.attention_width)

    def compile_cell(self, backend: str = "inductor") -> None:
        self._compiled = torch.compile(self._advance, dynamic=True, backend=backend)

    def _teacher_force(self, batch: Batch) -> Padded:
        """H^g, [items, length, width]."""
        context, state = self.begin(batch.prompt)
        from_words = self.from_word(self.dropout(self.embedding(batch.words.previous())))
        mask = batch.words.mask
        video, syntax = context
        if syntax and self.options.control == "modulate" and not self._compiled:
            return Padded(modulated_states(self, video, syntax, state, from_words, mask), mask)
        advance, states = self._compiled or self._advance, []
        for position, from_word in enumerate(from_words.split(1, 1)):
            state = advance(context, state, from_word, position, mask[:, position])
            states.append(state[0])
        return Padded(torch.cat(states, 1), mask)

    def _advance(self, context: Context, state: State, from_word: Tensor, position: int, live: Tensor | None) -> State:
        (video, syntax), (hidden, cell) = context, state
        inputs = from_word + self.from_video(self.video_attention(hidden, video))  # Eq. 3
        summary = None if syntax is None else self.syntax_attention(hidden, syntax)
        return self.cell(inputs, summary, hidden, cell, position, live)
