"""The tokeniser of the n-gram scores: what pycocoevalcap gets from CoreNLP 3.4.1, without Java.

It differs from the workflow's normaliser on purpose: to give the numbers that papers print, it keeps
CoreNLP's habits, such as `-lrb-` for a bracket and the full stop of `mr.`.
"""

import re

_LETTER = r"(?:[^\W\d_\u00b2\u00b3\u00b9\u00bc-\u00be]|[\u00ad\u0300-\u036f])"
_ALNUM = rf"(?:{_LETTER}|\d)"
_APOSTROPHE = r"['\u2019\x92]"
_CLITIC = rf"{_APOSTROPHE}(?:[smd]|re|ve|ll)"
_WORD = rf"{_LETTER}{_ALNUM}*(?:[.!?]{_LETTER}{_ALNUM}*)*"
_ELIDED = rf"(?:[dol]['`\u2018\u2019]{_ALNUM})?{_ALNUM}+"
_ACRONYM = r"[a-z](?:\.[a-z])+"
_ABBREVIATIONS = """
    jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thurs fri
    ala ariz calif colo conn ct dak fla ga ind kan kans ky md mich minn mo mont neb nev okla penn tenn va vt
    wis wisc wyo inc co cos corp pty ptys pte ptes ltd plc rt bancorp dept bhd assn univ intl sys
    tel est ext sq jr sr bros ph.d ed.d blvd rd esq etc al seq bldg
    mr mrs ms dr drs prof profs sen sens rep reps atty attys lt col gen messrs gov govs adm rev maj sgt cpl
    pvt capt st ste ave pres lieut hon brig cmdr comdr pfc spc supt supts det mt ft adj adv asst assoc ens
    insp mlle mme msgr sfc invt elec natl mfg mtg vs alex wm jos cie cf treas ph
    (?-i:Az|Ark|Del|Ill|La|Mass|Miss|Ore|Pa|Tex|Wash|AZ|LA|PA)
""".replace(".", r"\.").split()

# At each place the rule that reaches furthest wins, and the first of equals. A rule with a group gives only
# that group as its token: what follows is context, which counts towards its reach.
_RULES = [
    re.compile(rule, re.IGNORECASE)
    for rule in (
        # Words, and the parts of contractions.
        r"(can)not|(gon|wan)na|(got)ta|(lem|gim)me",
        rf"({_APOSTROPHE}t)(?:is|was)",
        rf"({_WORD}){_CLITIC}",
        r"([a-z]*[a-mo-z])n['`\u2018\u2019]t",
        _WORD,
        rf"{_APOSTROPHE}(?:n{_APOSTROPHE}?|em|[2-9]0s|till?|cause)|[ldj]{_APOSTROPHE}",
        rf"(?:dunkin|somethin|ol){_APOSTROPHE}|c'mon|e'er|s'mores|ev'ry|li'l|nat'l|o{_APOSTROPHE}o",
        rf"(?-i:[A-HJ-XZn]){_APOSTROPHE}{_LETTER}{{2,}}|(y{_APOSTROPHE}){_LETTER}",
        rf"{_LETTER}+[aeiouy]['`\u2018\u2019](?-i:[aeiouA-Z]){_LETTER}*",
        # A bracket in text that is already tokenised.
        r"-[lr][rsc]b-",
        # Markup, addresses and handles.
        r"</?[a-z!?][^\s<>]*>",
        r"https?://[^\s\"<>|()]+[^\s\"<>|.!?(){},-]",
        r"(?:www\.(?:[^\s\"<>|.!?(){},]+\.)+[a-z]{2,4}|(?:[a-z&+#%*~]+\.)+(?:com|net|org|edu))"
        r"(?:/[^\s\"<>|()]+[^\s\"<>|.!?(){},-])?",
        r"[a-z0-9][^\s\"<>|(){}@]*@(?:[^\s\"<>|(){}.]+\.)*[^\s\"<>|(){}.,]+",
        rf"@[a-z_][a-z_0-9]*|#{_WORD}",
        # Clitics, and an opening quote that only looks like one.
        rf"({_CLITIC})[^a-z]|(n['`\u2018\u2019]t)",
        r"(')[a-z]\S",
        # Dates, numbers, fractions, years, `and/or`, and symbols that take letters.
        r"\d{1,2}[-/]\d{1,2}[-/]\d{2,4}",
        r"[-+]?(?:\d*(?:[.:,]\d+)+|\d+)",
        r"(?:\d{1,4}[- \xa0])?\d{1,4}/\d{1,4}",
        rf"({_APOSTROPHE}\d\d)\s",
        r"[a-z0-9]+(?:-[a-z]+){0,2}(?:\\?/[a-z0-9]+(?:-[a-z]+){0,2}){1,2}",
        r"(?-i:[A-Z]*)\$|[cf]#|c\+\+",
        # Full stops that stay.
        rf"(?:{'|'.join(_ABBREVIATIONS)})\.",
        rf"{_ACRONYM}\.|[a-z]\.",
        r"((?:ca|figs?|prop|nos?|art|pp|op)\.)\s?\d",
        rf"({_WORD}\.)[,;:]",
        # Telephone numbers, smileys and runs of marks.
        r"(?:\(\d{2,3}\) ?|\+{0,2}(?:\d{2,4}[- ])?\d{2,4}[- ])\d{3,4}[- ]?\d{3,5}",
        r"([<>]?[:;=][-o*']?(?-i:[()DPdpO\\{@|\[\]]))[^a-z]|[-^x=~<>']_[-^x=~<>']",
        r"-{2,}|\.{3,}|[?!]+|\*+|_+|@+|#+|<<|>>|&(?:amp|lt|gt|quot|apos|nbsp);",
        # Compounds, and then any one character.
        rf"[a-z0-9][a-z0-9.,]*(?:-(?:{_ACRONYM}\.|[a-z0-9]+))+",
        rf"{_ELIDED}(?:[-_\u2010\u2011]{_ELIDED})*",
        r"(?-i:[A-Z]+(?:[+&][A-Z]+)+)",
        r"\S",
    )
]
_INSIDE = str.maketrans(
    {"(": "-lrb-", ")": "-rrb-", " ": "\xa0", "\u2019": "'", "\x92": "'", "\xad": None},
)
_RENAMED = {
    "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-", "£": "#", "€": "$", "¢": "cents",
    "¼": "1/4", "½": "1/2", "¾": "3/4", "&amp;": "&", "&lt;": "<", "&gt;": ">",
}  # fmt: skip
# Punctuation, and what CoreNLP cannot tokenise. pycocoevalcap means to drop brackets too, but looks for
# `-LRB-` in text that it has lower-cased.
_DROPPED = re.compile(
    r"[.?!,:;'`\"\x91-\x97\xab\xbb\u2010-\u2015\u2018-\u201f\u2026\u2039\u203a]|-{1,4}|\.{3,}|&(?:quot|apos|nbsp);"
    r"|[\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2060\ud800-\uf8ff\ufe00-\ufe0f\ufeff\ufffd\U00010000-\U0010ffff]|"
)
# Most of a caption is plain words, which no rule splits or joins. They skip the rules.
_PLAIN = re.compile(r"(?:\s*(?!cannot|gonna|wanna|gotta|lemme|gimme)[a-z]+(?=\s))*\s*", re.IGNORECASE | re.ASCII)


def tokenise(sentence: str) -> str:
    """Lower-case tokens without punctuation, joined by single spaces."""
    text, tokens, place = " ".join(sentence.split()) + "\n", [], 0
    while plain := _PLAIN.match(text, place):
        tokens += plain[0].lower().split()
        if (place := plain.end()) == len(text):
            break
        match = max(filter(None, (rule.match(text, place) for rule in _RULES)), key=re.Match.end)
        token = match[match.lastindex or 0]
        place += len(token)
        token = token.lower().translate(_INSIDE)
        if not _DROPPED.fullmatch(token):
            tokens.append(_RENAMED.get(token, token))
    return " ".join(tokens)
