"""What a candidate costs in content: the draft's words that it drops, and the words that it adds."""

from collections.abc import Iterable, Sequence

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.inflection import inflected_forms
from mimicap.pipeline.recasting.scene import Scene
from mimicap.pipeline.recasting.tokens import ADJECTIVE_TAGS, NOUN_TAGS, VERB_TAGS, Token

# Words that state nothing, with what each costs. They are true of any video, but an editor would rather do without.
_STOCK = {
    "video": 2.0, "view": 2.0, "shot": 2.0, "footage": 2.0, "clip": 0.8, "scene": 2.0, "screen": 1.5, "camera": 2.5,
    "show": 2.5, "see": 2.0, "appear": 3.0, "roll": 1.5, "catch": 1.5, "film": 1.5, "watch": 1.0, "look": 1.0,
    "meet": 1.0, "here": 1.5,
}  # fmt: skip
# Words that only reword a phrase, such as "wears" for "in".
_REWORDING = {"wear": 0.3, "dress": 0.3, "use": 0.5, "hold": 1.5, "sit": 1.5, "face": 0.5, "setting": 4.0}
# A fact is less sure than the draft, so it is not worth adding for one edit.
_FACT = 1.1
_REPEAT = 3.0
_DROPPED = {"main verb": 4.0, "verb": 2.0, "object": 3.0, "complement": 7.0, "noun": 3.0, "modifier": 1.2}
_CONTENT_TAGS = NOUN_TAGS | VERB_TAGS | ADJECTIVE_TAGS | {"CD", "RB"}
_AUXILIARIES = lexicon.BE | lexicon.HAVE | lexicon.DO | lexicon.MODALS


def content_words(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.tag in _CONTENT_TAGS and token.word not in _AUXILIARIES]


class Content:
    """Prices words. Every inflection of a word stands for the same entry."""

    def __init__(self, scene: Scene, draft: Sequence[Token], facts: Sequence[Token]) -> None:
        self.entry: dict[str, str] = {}
        self.added: dict[str, float] = {}
        for word, cost in (_STOCK | _REWORDING).items():
            self._enter(word)
            self.added[word] = cost
        for token in content_words(facts):
            self._enter(token.word)
            self.added[token.word] = _FACT
        stated = content_words(draft)
        for token in stated:
            self._enter(token.word)
        self.stated = [(self.entry[token.word], _DROPPED[_kind(token, scene)]) for token in stated]

    def cost(self, words: Iterable[str]) -> float:
        lost, spare = self._match(words)
        distinct = dict.fromkeys(spare)
        added = sum(self.added.get(entry, _REPEAT) for entry in distinct)
        return sum(cost for _, cost in lost) + added + _REPEAT * (len(spare) - len(distinct))

    def left_out(self, words: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(entry for entry, _ in self._match(words)[0]))

    def _match(self, words: Iterable[str]) -> tuple[list[tuple[str, float]], list[str]]:
        """The draft's words that are not among `words`, with their costs, and the words that are not the draft's."""
        spare = [entry for word in words if (entry := self.entry.get(word))]
        lost = []
        for entry, cost in self.stated:
            if entry in spare:
                spare.remove(entry)
            else:
                lost.append((entry, cost))
        return lost, spare

    def _enter(self, word: str) -> None:
        self.entry.update(dict.fromkeys(inflected_forms(word) - _AUXILIARIES, word))


def _kind(token: Token, scene: Scene) -> str:
    if token.tag in VERB_TAGS:
        if token.word in inflected_forms(scene.main.verb):
            return "main verb"
        return "modifier" if token.word in inflected_forms("wear") else "verb"
    if scene.main.object and token.word == scene.main.object.core.head:
        return "object"
    # "A baby is playing" is true of a baby playing with a cat, but misses the point.
    first = next(iter(scene.main.phrases), None) if not scene.main.object else None
    if first and first.entity and token.word == first.entity.core.head:
        return "complement"
    heads = {entity.core.head for entity in scene.entities()}
    return "noun" if token.word in heads else "modifier"
