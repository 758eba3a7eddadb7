import numpy as np
import zss
from hypothesis import given, settings
from hypothesis import strategies as st

from mimicap.pipeline.evaluation.scoring import score_items
from mimicap.pipeline.metrics.metric import Item, Lookup
from mimicap.pipeline.metrics.ted import tree_distances
from mimicap.pipeline.text.trees import Tree

TAGS = st.sampled_from([Tree(tag, word=word) for tag in ("NN", "DT", "PRP$") for word in ("dog", "S")])


def phrases(children):
    labels = st.sampled_from(["S", "NP", "SBAR"])
    return st.builds(Tree, labels, st.lists(children, min_size=1, max_size=4).map(tuple), st.none())


TREES = st.recursive(TAGS, phrases, max_leaves=16).map(lambda phrase: Tree("ROOT", (phrase,)))


def zss_nodes(tree, dissolve):
    children = [node for child in tree.children for node in zss_nodes(child, dissolve)]
    return children if tree.label == dissolve else [zss.Node(tree.label, children)]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(TREES, TREES, st.sampled_from([None, "S"]))
def test_it_equals_zss(one, other, dissolve):
    [a], [b] = zss_nodes(one, dissolve), zss_nodes(other, dissolve)
    expected = zss.simple_distance(a, b, label_dist=lambda x, y: int(x != y))
    assert tree_distances([str(one)], [str(other)], dissolve).tolist() == [expected]


def test_a_caption_without_a_tree_costs_the_whole_exemplar_and_an_exemplar_without_one_is_left_out():
    tree = "(ROOT (NP (DT a) (NN dog)))"
    np.testing.assert_array_equal(tree_distances([tree, None], [None, tree]), [3, np.nan])


def test_the_deepest_trees_that_we_parse():
    def comb(words):
        return "(ROOT " + "(NP (NN dog) " * (words - 1) + "(NN dog)" + ")" * words

    assert tree_distances([comb(200)], [comb(20)]).tolist() == [2 * 180]


def test_the_judges_column_is_worked_from_the_judges_trees():
    noun, clause = "(ROOT (NP (NN dog) (NNS barks)))", "(ROOT (S (NP (NN dog)) (VP (VBZ barks))))"
    ours, judge = (Lookup("p", {"man walks": clause, "dog barks": tree}) for tree in (clause, noun))
    items = [Item("a", 0, "Man walks.", "Dog barks!")]
    scored = score_items(items, {"a": ["a"]}, ["ted", "ted_judge"], parser=ours, judge=judge).items
    # S becomes NP and VBZ becomes NNS, and the inner NP and the VP go.
    assert (scored["ted"].to_pylist(), scored["ted_judge"].to_pylist()) == ([0], [4])
