"""The demo's captions and exemplars.

Both fill the same grammatical forms, one with words about shapes and the other with words about anything
else. So a small model has met each exemplar's grammar in training, and none of its subjects.
"""

import random
from collections.abc import Mapping

from mimicap.pipeline.datasets.demo_scenes import Scene

# Each slot is named for a word that could fill it.
FORMS = (
    # Too short to be exemplars.
    "a {red} {ball} is {moving} {slowly}",
    "a {red} {ball} on a {dark} {background}",
    # Simple and progressive clauses.
    "a {red} {ball} {moves} across the {screen} to the {top}",
    "the {big} {red} {ball} {slowly} {moves} to the {top}",
    "a {big} {red} {ball} is {moving} across the {screen}",
    "a {red} {ball} is {moving} to the {top} on a {dark} {background}",
    "the {red} {ball} on the {dark} {background} {moves} {slowly}",
    "one {red} {ball} {moves} from the middle of the {screen} to the {top}",
    # Other tenses, and chains of verbs.
    "a {red} {ball} has {moved} to the {top} of the {screen}",
    "the {red} {ball} will {move} across the {dark} {background}",
    "a {red} {ball} begins to {move} to the {top}",
    "we can see a {red} {ball} on the {screen}",
    # Noun phrases.
    "a {red} {ball} {moving} across a {dark} {background}",
    "a {video} of a {big} {red} {ball} on a {dark} {background}",
    "a {dark} {background} with a {red} {ball} in the middle",
    # Existential and copular clauses.
    "there is a {red} {ball} on the {screen}",
    "there is a {big} {red} {ball} {moving} to the {top} of the {screen}",
    "this is a {video} of a {red} {ball}",
    "the {ball} on the {screen} is {big} and {red}",
    # Fronted phrases.
    "on a {dark} {background} a {red} {ball} {moves} to the {top}",
    "in this {video} a {red} {ball} is {moving} {slowly}",
    # Relative and subordinate clauses.
    "the {ball} that {moves} to the {top} is {red}",
    "the {video} shows a {red} {ball} that is {moving} across the {screen}",
    "the {background} is {dark} while a {red} {ball} {moves} across it",
    # Coordination.
    "a {red} {ball} {appears} and {moves} to the {top}",
    "the {ball} is {red} and it is {moving} to the {top} of the {screen}",
    # Passives.
    "a {red} {ball} is {shown} on a {dark} {background}",
    "a {red} {ball} is being {shown} as it {moves} across the {screen}",
)

_VERB_SLOTS = ("move", "moves", "moving", "moved")
# Each slot's choices. A verb has a form for each of its slots. The words are ones that the bundled tagger has
# seen in that role: its treebank mostly takes "moves" for a noun, and "video" for an adjective.
_ABOUT_SHAPES = {
    "verb": "fly/flies/flying/flown",
    "big": "big large",
    "slowly": "slowly",
    "screen": "screen",
    "dark": "dark",
    "background": "background",
    "video": "picture",
    "appears": "appears",
    "shown": "shown",
}
_ABOUT_ANYTHING = {
    "big": "small tall little thin",
    "slowly": "quickly carefully quietly happily",
    "video": "photo movie story film",
    "appears": "waits turns stops",
    "shown": "photographed followed seen",
}
_SUBJECTS = (
    {
        "red": "young happy busy",
        "ball": "man woman girl boy worker",
        "verb": "walk/walks/walking/walked go/goes/going/gone",
        "screen": "street bridge road",
        "top": "corner entrance end",
        "dark": "narrow wet quiet",
        "background": "sidewalk path",
    },
    {
        "red": "brown wild hungry",
        "ball": "dog horse cat goat",
        "verb": "run/runs/running/run jump/jumps/jumping/jumped",
        "screen": "field farm beach",
        "top": "edge gate fence",
        "dark": "grassy snowy rocky",
        "background": "hill trail",
    },
    {
        "red": "young happy tired",
        "ball": "chef lady customer vendor",
        "verb": "go/goes/going/gone walk/walks/walking/walked",
        "screen": "restaurant deck patio",
        "top": "grill table kitchen",
        "dark": "wet wooden dirty",
        "background": "floor stage",
    },
    {
        "red": "new heavy dirty",
        "ball": "truck bus car tractor",
        "verb": "drive/drives/driving/driven go/goes/going/gone",
        "screen": "highway bridge desert",
        "top": "end side corner",
        "dark": "dusty steep muddy",
        "background": "road track",
    },
)
EXEMPLARS_A_FORM = 20


def captions(scene: Scene, count: int, rng: random.Random) -> list[str]:
    """No form comes twice until all have come once."""
    choices = _ABOUT_SHAPES | {"red": scene.colour, "ball": scene.shape, "top": scene.direction}
    forms = rng.sample(FORMS, len(FORMS))
    return [_sentence(forms[number % len(forms)], choices, rng) for number in range(count)]


def exemplars(rng: random.Random) -> list[str]:
    lines = [_sentence(form, _ABOUT_ANYTHING | rng.choice(_SUBJECTS), rng) for form in FORMS * EXEMPLARS_A_FORM]
    rng.shuffle(lines)
    too_long = [" ".join(rng.sample(lines, 6)) for _ in range(5)]
    return lines + too_long


def _sentence(form: str, choices: Mapping[str, str], rng: random.Random) -> str:
    chosen = {slot: rng.choice(options.split()) for slot, options in choices.items()}
    verb = dict(zip(_VERB_SLOTS, chosen["verb"].split("/"), strict=True))
    return form.format_map(chosen | verb).capitalize() + "."
