"""What a draft and its facts say, apart from the grammar that they say it in."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.inflection import singular
from mimicap.pipeline.recasting.tokens import Token, is_person
from mimicap.pipeline.text.trees import Tree

# place: where the subject is. spot: where the action happens or leads, which need not hold the subject ("in a pan").
# tool: what it is done with. clothing: what is worn. feature: what someone has or holds.
# fixed: words that were not analysed, and stay as they are.
Role = Literal["place", "spot", "tool", "clothing", "feature", "other", "fixed"]


@dataclass(eq=False)
class Entity:
    """A noun phrase. It can lose its `adjectives` and `phrases`, and gain its `known` adjectives, from the facts."""

    determiner: Token | None
    adjectives: list[Token]
    nouns: list[Token]
    plural: bool
    of: "Entity | None" = None
    conjunction: str = "and"
    partner: "Entity | None" = None
    phrases: list["Phrase"] = field(default_factory=list)
    known: list[Token] = field(default_factory=list)

    @property
    def head(self) -> str:
        return self.nouns[-1].word

    @property
    def core(self) -> "Entity":
        """What is really meant: the people, in "a group of people"."""
        return self.of if self.of and self.head in lexicon.GROUPS | lexicon.QUANTITIES else self

    @property
    def is_person(self) -> bool:
        return is_person(self.core.head)

    @property
    def is_pronoun(self) -> bool:
        return self.nouns[-1].tag == "PRP"

    @property
    def refers_back(self) -> bool:
        """Whether it must come after what it refers to, as "his dog" and "each other" must."""
        possessed = self.determiner is not None and self.determiner.tag == "PRP$"
        another = self.head == "other" or (self.determiner is not None and self.determiner.word == "another")
        return possessed or another or self.is_pronoun or any(e.refers_back for e in (self.of, self.partner) if e)

    def is_a(self, kind: frozenset[str]) -> bool:
        return self.head in kind or singular(self.head) in kind


@dataclass(eq=False)
class Phrase:
    """A preposition with its `entity`, or else `trees` of words that are kept as they came, or either.

    `static` is the preposition that a path takes away from its verb: a dog that runs through a field is in it.
    `verb` is the one that a feature came with.
    """

    role: Role
    preposition: str = ""
    entity: Entity | None = None
    trees: tuple[Tree, ...] = ()
    required: bool = False
    drafted: bool = True
    static: str = ""
    verb: str = ""


@dataclass(eq=False)
class Action:
    """What is said of a subject. With `passive`, it is done to the subject by someone unnamed.

    `restates` is the phrase that says the same: "wears a hat" restates "in a hat". One that `leads` prepares the
    main action, and so comes before it. `position` is its verb's place among the draft's words.
    """

    verb: str
    particle: str = ""
    object: Entity | None = None
    phrases: list[Phrase] = field(default_factory=list)
    adverb: str = ""
    passive: bool = False
    ongoing: bool = False
    negated: bool = False
    drafted: bool = True
    restates: Phrase | None = None
    leads: bool = False
    position: int = 0

    @property
    def is_stative(self) -> bool:
        """Whether it has no progressive. One "is having a chat", but "has a beard"."""
        return self.verb in lexicon.STATIVE_VERBS and not (self.verb == "have" and self.ongoing)

    @property
    def is_location(self) -> bool:
        return self.verb == "be" and not self.object and bool(self.phrases and self.phrases[0].entity)

    @property
    def is_open_ended(self) -> bool:
        """Whether it ends in a clause that would take in whatever came next: "shows how to cook and smiles"."""
        kept = [tree for phrase in self.phrases for tree in phrase.trees]
        return any(word.label.startswith("VB") for tree in kept for word in tree.leaves())


@dataclass(eq=False)
class Clause:
    subject: Entity
    actions: list[Action]


@dataclass(eq=False)
class Scene:
    """`actions` are the subject's, the main one first. `others` are clauses about anything else.

    `belongings` join the subject to the main action's nouns without its verb: "on a horse", "with a knife".
    """

    subject: Entity
    actions: list[Action]
    others: list[Clause]
    belongings: list[Phrase] = field(default_factory=list)

    @property
    def main(self) -> Action:
        return self.actions[0]

    @cached_property
    def members(self) -> "Scene | None":
        """The same scene, told of "people" where its subject is "a group of people"."""
        group, core = self.subject, self.subject.core
        if core is group or not core.plural or group.partner or group.head in ("couple", "pair", "few"):
            return None
        return replace(self, subject=replace(core, phrases=[*core.phrases, *group.phrases]))

    def entities(self) -> list[Entity]:
        """Every noun phrase, the subject first."""
        found = [self.subject, *(clause.subject for clause in self.others)]
        for action in (*self.actions, *(action for clause in self.others for action in clause.actions)):
            found += [entity for entity in (action.object, *(p.entity for p in action.phrases)) if entity]
        for entity in found:
            inner = (entity.of, entity.partner, *(phrase.entity for phrase in entity.phrases))
            found += [part for part in inner if part and part not in found]
        return found
