"""The grammatical form of a sentence: its kind of clause, how it opens, and each verb with its link to the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.chunks import Chunk, VerbForm, chunks_of, verb_form
from mimicap.pipeline.recasting.inflection import parts_of_speech, verb_lemma, verb_tags
from mimicap.pipeline.recasting.tokens import NOUN_TAGS, Token

Kind = Literal["statement", "fragment", "question", "command", "inversion"]
Opening = Literal["", "phrase", "adverb"]
# How a verb is joined to the sentence. "and" shares the subject, and "clause" has its own. "while" has no subject
# ("while singing"), and "subordinate" has one. "object relative" is as in "the cake that she bakes".
Link = Literal["main", "participle", "relative", "object relative", "and", "clause", "while", "subordinate", "to"]


_COMMANDS = {"look": "look at", "see": "see", "meet": "meet"}


class Slot(NamedTuple):
    """A verb. `word` is the one that links it. `place` is where it stands, against the subject and the main verb."""

    link: Link
    verb: VerbForm
    word: str = ""
    place: Literal["front", "subject", "rest"] = "rest"


@dataclass
class Form:
    """`lead` names words that only present the subject, such as "there" or "watch", and `lead_verb` is their form.

    `asks` is a wh-word, and `asks_subject` whether that stands for the subject. With `framed`, the first noun is
    followed by "of". With `clipped`, singular nouns go without articles, as in a headline.
    """

    kind: Kind = "fragment"
    opening: Opening = ""
    lead: str = ""
    lead_verb: VerbForm = field(default_factory=VerbForm)
    asks: str = ""
    asks_subject: bool = False
    slots: list[Slot] = field(default_factory=list)
    framed: bool = False
    subject_phrase: bool = False
    determiner: str = ""
    first_noun: str = ""
    clipped: bool = False
    articles: bool = False


def read_form(tokens: Sequence[Token], asked: bool = False) -> Form:
    """`asked` is whether the sentence ends in a question mark."""
    form = Form(articles=any(token.word in lexicon.ARTICLES for token in tokens))
    chunks = chunks_of(tokens)
    while len(chunks) > 1 and (chunks[0].kind == "conjunction" or chunks[0].words in ("please", "just", "oh")):
        chunks = chunks[1:]
    chunks = _read_question(form, chunks, asked)
    if form.kind != "question":
        chunks = _read_opening(form, chunks)
    chunks = _read_lead(form, chunks)
    _read_subject(form, chunks)
    _read_verbs(form, chunks)
    if form.lead == "act":
        # "Stir the soup" has no subject to lend, so the action goes in a verb of its own: "Watch a man stir soup".
        form.lead = "watch"
        if not form.slots or form.slots[0].link != "participle":
            form.slots.insert(0, Slot("participle", VerbForm("base")))
    return form


def _read_question(form: Form, chunks: list[Chunk], asked: bool) -> list[Chunk]:
    """Returns the chunks in the order of a statement."""
    if chunks and chunks[0].kind == "wh":
        word = chunks[0].words
        if word in ("when", "that") and not asked:
            return chunks
        form.asks, chunks = word, chunks[1:]
        if word == "what" and chunks and chunks[0].tokens[0].word in ("a", "an"):
            form.asks = ""
            return chunks
        verb = next((at for at, chunk in enumerate(chunks) if chunk.kind == "verb"), len(chunks))
        inverted = _is_inverted(chunks[verb:])
        if not inverted and word in ("how", "why", "where", "when"):
            form.kind = "statement"
            return [chunk._replace(form=VerbForm()) if chunk.form.tense == "to" else chunk for chunk in chunks]
        form.kind, chunks = "question", chunks[verb:]
        if not inverted:
            form.asks_subject = True
            return [Chunk("noun", (Token(word, "WP"),)), *chunks]
    elif not (_is_inverted(chunks) and (asked or chunks[0].words not in ("do", "have"))):
        return chunks
    form.kind = "question"
    auxiliary, *rest = chunks
    for at, chunk in enumerate(rest):
        if chunk.kind == "verb" and rest[0].words not in ("there", "this", "that"):
            tokens = auxiliary.tokens + chunk.tokens
            return [*rest[:at], Chunk("verb", tokens, verb_form(tokens)), *rest[at + 1 :]]
    if auxiliary.words in lexicon.DO:
        auxiliary = auxiliary._replace(form=VerbForm(auxiliary.form.tense))
    return [rest[0], auxiliary, *rest[1:]]


def _is_inverted(chunks: Sequence[Chunk]) -> bool:
    if len(chunks) < 2 or chunks[0].kind != "verb" or chunks[1].kind not in ("noun", "there"):
        return False
    said = [token.word for token in chunks[0].tokens if token.word not in ("not", "n't")]
    auxiliaries = lexicon.BE | lexicon.HAVE | lexicon.DO | lexicon.MODALS | {"'s"}
    return len(said) == 1 and said[0] in auxiliaries - {"be", "being", "having"}


def _read_opening(form: Form, chunks: list[Chunk]) -> list[Chunk]:
    """Reads what stands before the subject, and returns the rest."""
    if len(chunks) < 2:
        return chunks
    first = chunks[0]
    if first.kind == "adverb":
        form.opening = "adverb"
        return _read_opening(form, chunks[1:])
    participle = first.kind == "verb" and first.form.tense in ("none", "to")
    if first.kind not in ("preposition", "subordinator", "wh") and not participle:
        return chunks
    main = _main_verb(chunks, skip=first.kind in ("subordinator", "wh") and chunks[1].kind == "noun")
    subject = _subject_before(chunks, main)
    inner = next((chunk for chunk in chunks[: subject or main] if chunk.kind == "verb"), None)
    if subject is None and main < len(chunks) - 1 and chunks[main + 1].kind == "noun":
        form.kind = "inversion"
        form.opening = "" if participle else "phrase"
        form.slots += [Slot("participle", first.form, place="front")] if participle else []
        return [chunks[main + 1], chunks[main], *chunks[main + 2 :]]
    if subject is None:
        if first.kind == "preposition":
            form.opening = "phrase"
            return [chunk for chunk in chunks[2:] if chunk.kind != "preposition"]
        return chunks
    if inner is None:
        form.opening = "phrase"
    elif inner is first:
        form.slots.append(Slot("to" if first.form.tense == "to" else "participle", first.form, place="front"))
    else:
        form.slots.append(Slot("subordinate" if inner.form.finite else "while", inner.form, first.words, "front"))
    return chunks[subject:]


def _main_verb(chunks: Sequence[Chunk], skip: bool) -> int:
    finite = [at for at, chunk in enumerate(chunks) if chunk.kind == "verb" and chunk.form.finite]
    return finite[min(skip, len(finite) - 1)] if finite else len(chunks)


def _subject_before(chunks: Sequence[Chunk], main: int) -> int | None:
    """The last noun phrase before the main verb that no preposition or verb governs."""
    for at in reversed(range(1, main)):
        before = chunks[at - 1]
        free = before.kind in ("noun", "adverb", "adjective") or before.tokens[-1].pause
        intransitive = before.kind == "verb" and at == main - 1 < len(chunks) - 1 and not chunks[main].form.copula
        if chunks[at].kind in ("noun", "there") and (free or intransitive):
            return at
    return None


def _read_lead(form: Form, chunks: list[Chunk]) -> list[Chunk]:
    """Reads "there is", "we see", "watch" and their like, and returns what they present."""
    if not chunks:
        return chunks
    first, second = chunks[0], chunks[1] if len(chunks) > 1 else None
    if first.kind == "verb" and not form.asks:
        if first.tokens[0].word == "let":
            chunks = chunks[next((at for at in (1, 2) if chunks[at : at + 1] and chunks[at].kind == "verb"), 0) :]
        verb = verb_lemma(chunks[0].tokens[-1].word)
        if first.form.tense == "base" or "VB" in verb_tags(first.tokens[0].word):
            form.kind, form.lead_verb = "command", VerbForm("base")
        elif first.form == VerbForm("none", progressive=True):
            form.lead_verb = first.form
        else:
            return chunks
        form.lead = _COMMANDS.get(verb, "watch" if verb in lexicon.SEEING_VERBS else "act")
        rest = chunks[2:] if chunks[1:] and chunks[1].words in ("at", "out") else chunks[1:]
        return _with_bare_infinitive(rest) if form.lead == "watch" or form.lead == "see" else rest
    if not second or second.kind != "verb" or not (second.form.finite or form.kind == "question"):
        return chunks
    verb = verb_lemma(second.tokens[-1].word, second.tokens[-1].tag)
    before_noun = len(chunks) > 2 and chunks[2].kind == "noun"
    how = len(chunks) > 2 and chunks[2].words == "how" and first.words != "it"
    if first.kind == "there":
        form.lead = first.words
    elif first.words in ("this", "that", "these", "those", "it") and verb == "be" and (before_noun or how):
        form.lead = "it" if first.words == "it" else "this"
    elif first.words in ("we", "you", "i") and verb in lexicon.SEEING_VERBS and not second.form.passive:
        form.lead = "you" if first.words == "you" else "we"
    elif first.tokens[-1].word in lexicon.PICTURES and verb in ("show", "capture", "depict", "feature", "contain"):
        form.lead = "video"
    else:
        return chunks
    form.lead_verb = second.form
    if form.kind != "question":
        form.kind = "statement"
    return chunks[2:]


def _with_bare_infinitive(chunks: list[Chunk]) -> list[Chunk]:
    """In "watch the eagle dive", a tagger may take "dive" for a noun or a finite verb."""
    if len(chunks) > 1 and chunks[0].kind == "noun" and chunks[1].kind == "verb" and chunks[1].form == VerbForm():
        return [chunks[0], chunks[1]._replace(form=VerbForm("base")), *chunks[2:]]
    return chunks


def _read_subject(form: Form, chunks: Sequence[Chunk]) -> None:
    nouns = [chunk for chunk in chunks if chunk.kind == "noun"]
    if not nouns:
        return
    form.framed = len(chunks) > 2 and chunks[0].kind == "noun" and chunks[1].words == "of"
    after = 3 if form.framed else 1
    before_verb = any(chunk.kind == "verb" for chunk in chunks[after:])
    form.subject_phrase = before_verb and chunks[0].kind == "noun" and chunks[after].kind == "preposition"
    first, form.first_noun = nouns[0].tokens[0], nouns[0].tokens[-1].word
    if first.tag in ("DT", "PRP$", "PRP", "WP", "CD"):
        form.determiner = first.word
    plain_tense = not any(chunk.kind == "verb" and len(chunk.tokens) > 1 for chunk in chunks)
    if form.kind != "question" and not form.lead:
        form.clipped = _lacks_article(nouns[0]) or (
            plain_tense and not form.articles and not form.determiner and any(map(_lacks_article, nouns))
        )


def _lacks_article(noun: Chunk) -> bool:
    head = noun.tokens[-1]
    if any(token.tag in ("DT", "PRP$", "POS", "CD") for token in noun.tokens) or head.tag not in NOUN_TAGS:
        return False
    counted = head.word not in lexicon.MASS_NOUNS | lexicon.PRONOUNS and "NOUN" in parts_of_speech(head.word)
    return counted and (head.tag == "NN" or head.word in lexicon.PEOPLE - lexicon.PLURALS)


def _read_verbs(form: Form, chunks: Sequence[Chunk]) -> None:
    slots: list[Slot] = []
    linker: Chunk | None = None
    nouns = 0
    for at, chunk in enumerate(chunks):
        if chunk.kind in ("conjunction", "subordinator", "wh"):
            if chunk.kind != "conjunction" or not linker or linker.kind == "conjunction":
                linker, nouns = chunk, 0
        elif chunk.kind in ("noun", "there"):
            nouns += 1
        elif chunk.kind == "verb":
            # "is seen running" is one verb, in the passive.
            if at and chunks[at - 1].form.passive and chunks[at - 1].tokens[-1].word in ("seen", "shown", "filmed"):
                continue
            has_main = bool(form.lead) or any(slot.link == "main" for slot in slots)
            if at and chunks[at - 1].kind == "preposition" and chunks[at - 1].words != "of" and slots:
                linker, nouns = chunks[at - 1]._replace(kind="subordinator"), 0
            link = _link(chunk.form, linker, nouns, has_main, bool(slots))
            if link == "main":
                slots = [slot._replace(place="subject") for slot in slots]
                form.kind = "statement" if form.kind == "fragment" else form.kind
            if link == "and" and slots and slots[-1].verb.copula and chunk.form == VerbForm("none", progressive=True):
                # In "is outdoors and singing", the one "is" serves both.
                slots[-1] = slots[-1]._replace(verb=slots[-1].verb._replace(copula=False, progressive=True))
            slots.append(Slot(link, chunk.form, linker.words if linker else ""))
            linker, nouns = None, 0
    form.slots += slots


def _link(verb: VerbForm, linker: Chunk | None, nouns: int, has_main: bool, has_verb: bool) -> Link:
    if verb.tense == "to":
        return "to"
    kind = linker.kind if linker else ""
    if kind == "conjunction" and not nouns and (has_verb or has_main):
        return "and"
    if not verb.finite:
        return "while" if kind == "subordinator" and not nouns and has_verb else "participle"
    if linker and kind == "wh" and (not nouns or linker.words == "whose"):
        return "relative"
    if linker and kind == "wh" and linker.words in ("that", "which", "who", "whom", "where") and not has_verb:
        return "object relative"
    if kind in ("wh", "subordinator") and (has_main or has_verb):
        return "subordinate"
    if not has_main:
        return "main"
    return "clause" if nouns else "and"
