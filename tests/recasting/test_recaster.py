import random

import pytest

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.metrics.ted import tree_distances
from mimicap.pipeline.recasting.recaster import Recaster, Request
from mimicap.pipeline.recasting.settings import RecastSettings
from mimicap.pipeline.text.normalise import normalise, words

DRAFT = "A woman is painting a fence"


@pytest.mark.parametrize(
    ("exemplar", "sentence"),
    [
        ("A clerk stamped a form.", "A woman painted a fence."),
        ("The clerk has stamped a form.", "The woman has painted a fence."),
        ("A clerk will stamp a form.", "A woman will paint a fence."),
        ("A form is being stamped by a clerk.", "A fence is being painted by a woman."),
        ("Senator Visits Factory", "Woman Paints Fence"),
        ("Close-up of a clerk holding a pen", "Video of a woman painting a fence"),
        ("There was a clerk holding a pen.", "There was a woman painting a fence."),
        ("A clerk who is holding a pen.", "A woman who is painting a fence."),
        ("The pen that the clerk is holding.", "The fence that the woman is painting."),
        ("Is the clerk holding a pen?", "Is the woman painting a fence?"),
        ("Why did the clerk stamp a form?", "Why did the woman paint a fence?"),
        ("Look at this clerk holding a pen!", "Look at this woman painting a fence!"),
        ("[Aerial view of] a clerk holding a pen [at dawn]", "Aerial view of a woman painting a fence at dawn"),
    ],
)
def test_the_form_is_followed(recast_one, exemplar, sentence):
    result = recast_one(DRAFT, exemplar)
    assert (result.sentence, result.form, result.note) == (sentence, "same", None)
    assert result.caption == normalise(sentence)
    assert result.ted == tree_distances([result.exemplar_tree], [result.tree])[0]


@pytest.mark.parametrize(
    ("exemplar", "fact", "sentence"),
    [
        ("In the office, a clerk stamps a form.", "the woman is in a garden", "In a garden, a woman paints a fence."),
        ("A clerk yawns and stamps a form.", "the woman is smiling", "A woman smiles and paints a fence."),
        (
            "A clerk in a grey suit stamps a form.",
            "the woman is wearing a blue coat",
            "A woman in a blue coat paints a fence.",
        ),
    ],
)
def test_a_fact_fills_a_phrase_that_the_draft_cannot(recast_one, exemplar, fact, sentence):
    assert recast_one(DRAFT, exemplar, [fact]).sentence == sentence
    assert recast_one(f"{DRAFT}. {fact}.", exemplar).sentence == sentence
    assert recast_one(DRAFT, "A clerk stamps a form.", [fact]).sentence == "A woman paints a fence."


@pytest.mark.parametrize(
    ("draft", "sentence"),
    [
        ("The cake was eaten by two children.", "Two children will eat the cake."),
        ("Marie Curie visited Paris.", "Marie Curie will visit Paris."),
        ("Tom's dog did not catch a ball.", "Tom's dog will not catch a ball."),
        ("A man picked the keys up.", "A man will pick up the keys."),
        ("A man is putting a bowl on a shelf", "A man will put a bowl on a shelf."),
        ("An Asian woman is holding an umbrella", "A woman will hold an umbrella."),
    ],
)
def test_drafts_of_other_kinds_keep_their_meaning(recast_one, draft, sentence):
    assert recast_one(draft, "A clerk will stamp a form.").sentence == sentence


def test_a_question_may_ask_for_the_object_but_never_for_the_subject(recast_one):
    assert recast_one(DRAFT, "What did the clerk stamp?").sentence == "What did the woman paint?"
    assert recast_one(DRAFT, "Who stamped the form?").sentence == "Which woman painted a fence?"


def test_a_pan_is_not_where_the_cook_is(recast_one):
    for exemplar in ("A lighthouse on a cliff.", "A clerk in an office stamps a form."):
        assert "person in a pan" not in recast_one("A person is frying an egg in a pan", exemplar).caption


def test_a_draft_that_is_not_understood_comes_back_as_it_was(recast_one):
    result = recast_one("Nobody came to the party", "Is the clerk holding a pen?")
    assert (result.sentence, result.form) == ("Nobody came to the party.", "plain")
    assert "not followed" in result.note


def test_the_note_says_what_was_left_out_and_what_the_form_lacks(recast_one):
    assert recast_one(f"{DRAFT} in a garden", "Senator Visits Factory").note == "Left out: garden."
    result = recast_one("A dog did not catch a ball", "A form was stamped by a clerk.")
    assert result.form != "same"
    assert "followed" in result.note
    assert result.suitability < recast_one(DRAFT, "A form was stamped by a clerk.").suitability


def test_content_weight_trades_form_against_content(recast_one):
    draft, exemplar = "A young woman is painting a wooden fence in a garden", "A clerk stamps a form."
    loose, strict = (recast_one(draft, exemplar, settings=RecastSettings(content_weight=w)) for w in (0.1, 20))
    assert loose.sentence == "A woman paints a fence."
    assert strict.sentence == "A young woman paints a wooden fence in a garden."
    assert loose.ted < strict.ted
    cheap = RecastSettings(content_weight=0.5)
    coloured = recast_one(DRAFT, "A clerk stamps a long form.", ["the fence is orange"], settings=cheap)
    assert coloured.sentence == "A woman paints an orange fence."


def test_a_banned_word_is_kept_out_even_where_the_grammar_would_add_it(recast_one):
    settings = RecastSettings(never=["videos", "fences"])
    result = recast_one(DRAFT, "Close-up of a clerk holding a pen", settings=settings)
    assert not {"video", "fence"} & set(result.caption.split())
    assert "woman painting" in result.caption


def test_a_language_models_proposal_wins_only_if_it_passes_the_checks(recast_one):
    exemplar = "What the clerk is holding is a pen."
    good = "What the woman is painting is a fence."
    assert recast_one(DRAFT, exemplar).sentence != good
    prompts = []
    assert recast_one(DRAFT, exemplar, propose=lambda p: prompts.append(p) or f"Here:\n1. {good}").sentence == good
    assert DRAFT in prompts[0]
    invented = "What the woman is painting is a barn."
    assert "barn" not in recast_one(DRAFT, exemplar, propose=lambda _: invented).caption


@pytest.mark.parametrize(
    ("draft", "exemplar", "cause"),
    [
        (DRAFT, "?!", "no words"),
        (DRAFT, "[Aerial view of a town", "bracket"),
        (DRAFT, "[a [b] c] d", "bracket"),
        (DRAFT, "[All of it]", "outside brackets"),
        (DRAFT, "word " * 201, "limit"),
        ("...", "A dog barks.", "no words"),
        ("word " * 201, "A dog barks.", "limit"),
    ],
)
def test_bad_input_is_refused(recast_one, draft, exemplar, cause):
    with pytest.raises(MimicapError, match=cause):
        recast_one(draft, exemplar)


VOCABULARY = """a the an this two his man woman dogs knife kitchen shirt people group video red is are was has been
being will can did not cut cuts cutting seen wearing watch let look going to of in on with by and while as that who what
how there here it she we up quickly 's , ? é 7""".split()  # noqa: SIM905


def test_any_words_in_any_order_give_a_caption_with_no_new_content(general_parser):
    generator = random.Random(0)

    def salad():
        return " ".join([*generator.choices(VOCABULARY, k=generator.randint(0, 9)), generator.choice(["man", "cuts"])])

    drafts = [DRAFT, "Two dogs are running through a field", "A man in a red shirt is cutting it with a knife"]
    exemplars = ["A form was stamped by a clerk.", "Who is there?", "While it rains, we sit and read.", "View of a bay"]
    requests = [Request(generator.choice(drafts), f"{salad()} zebra", [salad()]) for _ in range(100)]
    requests += [Request(salad(), generator.choice(exemplars), [salad()]) for _ in range(100)]
    for request, result in zip(requests, Recaster(general_parser).recast(requests), strict=True):
        assert result.caption == normalise(result.sentence) != ""
        assert not {"zebra", "clerk", "form", "bay", "rains", "read"} & set(words(result.caption)), request
