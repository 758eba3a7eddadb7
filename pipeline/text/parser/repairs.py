"""Repair or drop the systematic faults of the captions' automatic trees."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from mimicap.pipeline.text.trees import Tree

PROPER = ("NNP", "NNPS")
COMMON = ("NN", "NNS", "JJ")
FINITE = ("VBZ", "VBP", "VBD", "MD")
PARTICIPLES = ("VBG", "VBN")
VERB_HEADS = (*FINITE, *PARTICIPLES, "VB", "TO", "VP")


def repair(trees: list[Tree]) -> list[Tree]:
    counts: dict[str | None, Counter[str]] = defaultdict(Counter)
    for tree in trees:
        for leaf in tree.leaves():
            counts[leaf.word][leaf.label] += 1
    usual_tags = {word: tags.most_common(1)[0][0] for word, tags in counts.items()}
    repaired = (_as_noun_phrase(_with_adverbs(_without_false_names(tree, usual_tags))) for tree in trees)
    return [tree for tree in repaired if _is_well_formed(tree)]


def phrases(tree: Tree) -> Iterator[Tree]:
    """Every phrase below `tree`."""
    for child in tree.children:
        if child.children:
            yield child
            yield from phrases(child)


def _without_false_names(tree: Tree, usual_tags: dict[str | None, str]) -> Tree:
    """A capital made `Young` a proper noun. Such a word gets its usual tag, unless its phrase holds a real name."""
    holds_name = any(child.label in PROPER and usual_tags[child.word] in PROPER for child in tree.children)
    children = []
    for child in tree.children:
        if child.children:
            children.append(_without_false_names(child, usual_tags))
        elif child.label in PROPER and not holds_name and usual_tags[child.word] in (*COMMON, "DT", "CD"):
            children.append(Tree(usual_tags[child.word], word=child.word))
        else:
            children.append(child)
    return Tree(tree.label, tuple(children))


def _with_adverbs(tree: Tree) -> Tree:
    """A noun or preposition that is a whole adverb phrase (`downstairs`, `outside`) is an adverb, as in MASC."""
    if tree.label == "ADVP" and [child.label for child in tree.children] in (["NN"], ["IN"]):
        return Tree("ADVP", (Tree("RB", word=tree.children[0].word),))
    return tree._replace(children=tuple(map(_with_adverbs, tree.children)))


def _as_noun_phrase(tree: Tree) -> Tree:
    """`a dog running` is mostly a noun phrase in these trees, and now and then a clause. Make it always one."""
    top = tree.children[0]
    if len(tree.children) > 1 or top.label != "S" or [child.label for child in top.children] != ["NP", "VP"]:
        return tree
    if top.children[1].children[0].label in PARTICIPLES and not _has_finite_verb(top):
        return Tree(tree.label, (Tree("NP", top.children),))
    return tree


def _is_well_formed(tree: Tree) -> bool:
    """Where the automatic parser was lost, it gave a clause with no finite verb, or a verb phrase with no verb."""
    top = tree.children[0]
    has_subject = bool(top.children) and top.children[0].label != "VP"
    if top.label in ("FRAG", "X") or (top.label == "S" and has_subject and not _has_finite_verb(top)):
        return False
    verb_phrases = (phrase for phrase in phrases(tree) if phrase.label == "VP")
    return all(any(child.label in VERB_HEADS for child in phrase.children) for phrase in verb_phrases)


def _has_finite_verb(tree: Tree) -> bool:
    return any(leaf.label in FINITE for leaf in tree.leaves())
