"""Titles, headlines, questions and imperatives, made from the trees of plain sentences."""

from random import Random

from mimicap.pipeline.text.parser.repairs import PARTICIPLES, phrases
from mimicap.pipeline.text.trees import Tree

ARTICLES = ("a", "an", "the")
BE = ("is", "are", "was", "were")
QUESTION_WORDS = ("why", "how", "where", "when")


def variant(tree: Tree, random: Random) -> Tree:
    """Another kind of sentence, or the same tree where the transformation that is drawn does not apply."""
    top = tree.children[0]
    kind = random.choices(["headline", "title", "noun phrase", "verb phrase", "question"], [6, 6, 4, 2, 1])[0]
    match kind:
        case "headline":
            made = without_articles(top)
        case "title":
            made = reduced(top)
        case "noun phrase":
            made = random.choice([phrase for phrase in phrases(top) if _can_be_title(phrase)] or [top])
        case "verb phrase":
            clauses = [Tree("S", (phrase,)) for phrase in phrases(top) if _can_stand_alone(phrase)]
            made = random.choice(clauses or [top])
        case _:
            made = question(top, random.choice([None, random.choice(QUESTION_WORDS)]))
    if kind in ("title", "noun phrase") and random.random() < 0.6:
        made = without_articles(made)
    return Tree("ROOT", (made,)) if len(tree.children) == 1 else tree


def without_articles(tree: Tree) -> Tree:
    if tree.word:
        return tree
    kept = [child for child in tree.children if not (child.label == "DT" and child.word in ARTICLES)]
    children = tuple(map(without_articles, kept or tree.children))
    if len(children) == 1 and children[0].label == tree.label:
        return children[0]
    return Tree(tree.label, children)


def reduced(clause: Tree) -> Tree:
    """`a dog is running` becomes `a dog running`, and `a dog is on a bed` becomes `a dog on a bed`."""
    if not (parts := _subject_verb_rest(clause)):
        return clause
    subject, verb, rest = parts
    if verb.word not in BE or not _can_be_title(subject):
        return clause
    if len(rest) == 1 and rest[0].label == "VP" and next(rest[0].leaves()).label in PARTICIPLES:
        return Tree("NP", (subject, *rest))
    if all(phrase.label == "PP" for phrase in rest):
        has_modifiers = subject.children[0].label == "NP" and subject.children[-1].label == "PP"
        return Tree("NP", (*subject.children, *rest) if has_modifiers else (subject, *rest))
    return clause


def question(clause: Tree, question_word: str | None) -> Tree:
    """`a dog is running` becomes `is a dog running`, or `why is a dog running`."""
    if not (parts := _subject_verb_rest(clause)):
        return clause
    subject, verb, rest = parts
    if verb.word not in BE and verb.label != "MD":
        return clause
    inverted = Tree("SQ", (verb, subject, *rest))
    if question_word:
        return Tree("SBARQ", (Tree("WHADVP", (Tree("WRB", word=question_word),)), inverted))
    return inverted


def _subject_verb_rest(clause: Tree) -> tuple[Tree, Tree, list[Tree]] | None:
    if clause.label != "S" or [child.label for child in clause.children] != ["NP", "VP"]:
        return None
    subject, predicate = clause.children
    verb, *rest = predicate.children
    return (subject, verb, rest) if rest else None


def _can_be_title(phrase: Tree) -> bool:
    tags = [leaf.label for leaf in phrase.leaves()]
    return phrase.label == "NP" and ("NN" in tags or "NNS" in tags) and tags[-1] != "POS"


def _can_stand_alone(phrase: Tree) -> bool:
    """As an imperative (`cut the onion`) or as a title (`cutting the onion`)."""
    return phrase.label == "VP" and len(phrase.children) > 1 and phrase.children[0].label in ("VB", "VBG")
