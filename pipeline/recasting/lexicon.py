"""Classes of English words. Nouns are listed in the singular and verbs in the base form.

A word that is in no class gets the careful treatment: its phrase is neither moved nor reworded.
"""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = word_set("a an the")
BE = word_set("be is are am was were been being 're 'm")
HAVE = word_set("have has had having 've")
DO = word_set("do does did")
MODALS = word_set("will would can could may might shall should must 'll 'd ca wo")
NEGATIONS = word_set("not n't no never nobody nothing none neither nor without cannot hardly barely")
WH_WORDS = word_set("who whom whose what which where when why how")
SUBORDINATORS = word_set(
    "while whilst as when whenever because although though if unless until since after before once"
)
PRONOUNS = word_set("i you he she it we they me him her us them someone somebody something everyone everybody")
STATIC_PREPOSITIONS = word_set("in on at inside outside near under beneath behind beside by atop among underneath") | {
    "in front of",
    "next to",
    "on top of",
}
PATH_PREPOSITIONS = word_set("along across through down up around over past into onto towards toward above between")
COMPOUND_PREPOSITIONS = ("in front of", "on top of", "next to", "out of", "close to", "away from", "off of", "up to")
PREPOSITIONS = (
    STATIC_PREPOSITIONS | PATH_PREPOSITIONS | word_set("of with to from for about against during without off beyond")
)

MEN = word_set("man boy guy gentleman father dad husband son brother king businessman policeman grandfather groom")
WOMEN = word_set("woman girl lady mother mom wife daughter sister queen businesswoman actress grandmother bride")
PEOPLE = (
    MEN
    | WOMEN
    | word_set(
        """person people child kid baby toddler infant teenager teen adult youth male female folk individual dude
        couple family friend crowd audience someone somebody student teacher chef cook player singer dancer musician
        guitarist drummer pianist rapper actor artist athlete runner swimmer wrestler boxer gymnast skier surfer
        cyclist rider driver pilot doctor nurse patient worker farmer soldier officer reporter journalist anchor host
        presenter speaker politician president judge coach referee model performer comedian contestant customer
        tourist fan vendor scientist mechanic baker waiter waitress passenger pedestrian spectator protester
        instructor professor announcer commentator narrator interviewer newscaster parent villager citizen
        surgeon dentist barber barista butcher carpenter plumber painter gardener sailor firefighter guard monk
        priest nun clown juggler acrobat hiker climber diver skater skateboarder snowboarder golfer goalkeeper
        fighter warrior astronaut engineer lawyer manager owner employee clerk shopper visitor guest gamer trainer
        leader candidate senator minister mayor celebrity prince princess uncle aunt grandma grandpa cop"""
    )
)
ANIMALS = word_set(
    """dog puppy cat kitten horse bird monkey elephant panda bear lion tiger rabbit hamster squirrel cow pig sheep
    goat duck chicken frog turtle snake deer fox wolf animal character"""
)
PLACES = word_set(
    """kitchen room bedroom bathroom classroom office studio garage gym stadium arena stage field court pitch track
    street road highway sidewalk alley park garden yard backyard forest wood woods jungle desert mountain hill
    beach shore ocean sea lake river pool city town village market store shop mall restaurant cafe bar hotel house
    home building hall hallway church school library hospital lab laboratory factory workshop warehouse farm zoo
    airport station playground rink ring runway theater theatre auditorium showroom newsroom salon lot meadow
    pasture countryside valley trail path bridge porch patio balcony rooftop lawn snow rain sky space racetrack
    concert party wedding conference event festival enclosure cave tunnel courtroom museum area setting
    aquarium cage pond crib bathtub carpet mat ramp floor trampoline"""
)
SURFACES = word_set("street road highway sidewalk track racetrack path trail beach stage court runway bridge hill")
ENCLOSURES = word_set("field park garden forest wood woods jungle desert room hallway city town tunnel store market")
CLOTHES = word_set(
    """shirt t-shirt tshirt blouse top sweater sweatshirt hoodie jacket coat suit tuxedo dress gown skirt uniform
    jersey apron vest robe costume outfit clothes clothing jeans pants trousers shorts bikini swimsuit wetsuit tie
    hat cap helmet scarf glasses sunglasses goggles glove mask headphones headset blazer leotard attire"""
)
# What is worn but that nobody is "in".
ACCESSORIES = word_set("glasses sunglasses goggles headphones headset tie")
TOOLS = word_set(
    """knife spoon fork spatula whisk scissors brush pen pencil marker hammer saw axe drill screwdriver wrench
    tongs chopstick peeler grater blender mixer ladle sponge cloth towel stick bat racket hose shovel broom comb
    razor sword tool machine pliers paintbrush crayon needle iron cleaver"""
)
# What is used by whoever works "in", "on" or "into" it.
UTENSILS = word_set(
    "pan pot wok skillet bowl oven microwave stove grill board keyboard laptop computer phone microphone treadmill"
)
TOYS = word_set("ball toy balloon stick bone frisbee doll rope string truck")
VAGUE_NOUNS = word_set("food ingredient mixture something thing item object dish meal recipe stuff substance")
FURNITURE = word_set("table desk counter podium stove sink piano wall background backdrop")
ANIMATION = word_set("cartoon animated animation character game anime minecraft")
HANDHELD = word_set("guitar violin flute trumpet saxophone ukulele banjo phone smartphone camera gun rifle")
# Nouns for the recording itself, as in "a close-up of".
PICTURES = word_set("video clip footage shot view close-up closeup picture image photo photograph scene screenshot")
GROUPS = word_set("group crowd bunch couple pair team band family herd flock audience")
QUANTITIES = word_set("lot number couple few bit variety")
MASS_NOUNS = word_set(
    """water milk coffee tea wine beer juice oil bread rice pasta meat cheese butter flour sugar salt food fruit
    soup dough snow rain sand grass smoke fire light sunlight traffic music money paper hair makeup equipment
    furniture luggage wood ice steam fog mist wind work life love time nature art peace history information news
    research laundry cargo wheat corn paint mail rubbish garbage dinner lunch breakfast football soccer tennis
    basketball baseball golf chess motion footage everything nothing today tomorrow yesterday night home"""
)
ING_NOUNS = word_set("building painting drawing wedding clothing ceiling evening setting lighting icing meeting ring")
PLURALS = word_set("people police children men women cattle clothes")

COLOURS = word_set("red orange yellow green blue purple pink brown black white gray grey silver gold golden beige")
# Adjectives that a noun can lose and still name the same thing, unlike "fake" or "hot" (as in "hot dog").
PLAIN_ADJECTIVES = COLOURS | word_set(
    """young old elderly older little small large big tiny huge tall long beautiful pretty cute happy sad wooden
    colorful colourful bright dark shiny new modern busy empty crowded grassy snowy sandy rocky sunny fresh raw
    blonde blond bald bearded nice narrow wide quiet lush fluffy sharp striped tired various different dirty"""
)

STATIVE_VERBS = word_set("be have contain know like love want need own belong seem appear resemble include see")
NO_PASSIVE = word_set("be have get become resemble face want like seem appear weigh cost fit lack go come say feature")
POSTURE_VERBS = word_set("sit stand lie lay sleep rest kneel perch hang float wait")
MOTION_VERBS = word_set("walk run swim fly drive ride race crawl climb march roll sail travel move dance ski skate")
PATH_VERBS = word_set("fall jump leap dive slide step go come stare gaze peek bounce")
# Verbs that keep their meaning with nothing after them.
COMPLETE_VERBS = (MOTION_VERBS - {"roll", "move"}) | word_set(
    """sit stand sleep rest wait talk speak sing play perform cook eat drink smile laugh cry jump fight wrestle
    exercise work write draw paint read type surf cheer clap pose bark graze chat argue practice compete shout
    yawn nod grin scream whistle"""
)
# Verbs whose object needs the phrase that follows it: one does not just "put a bowl".
PLACING_VERBS = word_set(
    """put place set lay add give take get bring turn keep leave stick insert drop dip rub spread attach hand send
    move make run pass throw remove transfer load point let help tell ask introduce compare fill cover top"""
)
# Whoever does one of these has its object at hand, so that "a man slicing a tomato" is "a man with a tomato".
HOLDING_VERBS = word_set("slice cut chop dice peel fold eat drink read grate crack unwrap squeeze swing")
HANDLING_VERBS = HOLDING_VERBS | word_set(
    "hold carry use pet feed hug kiss cuddle stir mix pour cook prepare wash clean push pull kick throw bounce repair"
)
SEATS = {
    **{("ride", noun): "on" for noun in word_set("horse bike bicycle motorcycle motorbike camel elephant")},
    **{("drive", noun): "in" for noun in word_set("car truck van bus")},
    ("play", "piano"): "at",
}
AIMING_VERBS = word_set("look stare gaze glance point aim shoot throw wave smile laugh bark shout yell")
SEEING_VERBS = word_set("see watch look observe notice meet behold spot view check")
