"""The nouns that a draft's facts may be about."""

_PEOPLE = """
    baby boy chef child dentist doctor girl guy kid lady man person player reporter singer soldier student teacher
    woman worker
"""
# Colour is asked only of these. No list of people is complete, and "the surfer is white" must never be a fact.
_THINGS = """
    animal bear bee bird bunny butterfly camel cat chicken cow crab deer dinosaur dog dolphin dragon duck elephant fish
    fox frog giraffe goat gorilla hamster horse insect kitten lion lizard monkey mouse owl panda parrot penguin pig pony
    puppy puppies rabbit rat shark sheep shrimp snake spider squirrel tiger turtle whale wolf
    airplane bicycle bike boat bus car cart engine helicopter jeep jet motorbike motorcycle plane robot rocket scooter
    ship skateboard stroller surfboard tank tire tractor train truck van vehicle wheel
    apron backpack bag blouse cap coat costume dress glove hat helmet hoodie jacket jersey mask pants scarf shirt shoe
    shorts skirt suit sweater swimsuit t-shirt tie umbrella uniform
    apple banana bread broccoli butter cake candy carrot cheese cream dough egg food fruit herb liquid meat noodle
    onion pasta pepper potato potatoes rice salad sauce soup tomato tomatoes vegetable
    basket blender board bottle bowl box bucket container cup jar knife lid mug oven pan plate pot skillet spatula spoon
    stove tray wok
    bed bench blanket cabinet carpet chair couch counter countertop curtain desk door floor lamp mat pillow rug shelf
    sink sofa table towel wall
    ball balloon book brush canvas card cloth computer drum fabric flag guitar gun keyboard kite laptop machine
    microphone paper pen pencil phone piano racket rope sign smartphone sword tablet tent toy violin
    barn bridge building bush court fence field flower forest grass hill house lake leaf leaves mountain ocean plant
    pool ramp river road rock roof sand sea sky street track tree water
"""
PEOPLE = frozenset(_PEOPLE.split())
THINGS = frozenset(_THINGS.split())


def has_colour(noun: str) -> bool:
    return noun in THINGS or noun.removesuffix("s") in THINGS
