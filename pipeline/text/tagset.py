"""VCT's 27 tags in four groups (its Table 1), and how Penn Treebank tags fall into them."""

END, UNKNOWN, BE = "EOS", "UNK", "BES"
GROUPS = {
    "object": ["NN", "NNS"],
    "motion": ["VB", "VBD", "VBG", "VBN", "VBP", "VBZ"],
    "property": ["CD", "JJ", "JJR", "RB"],
    "context": ["CC", "DT", "EX", "IN", "MD", "PRP", "PRP$", "RP", "TO", "WDT", "WP", "WRB", BE, END, UNKNOWN],
}
TAGS = [tag for tags in GROUPS.values() for tag in tags]
GROUP_OF_TAG = [group for group, tags in enumerate(GROUPS.values()) for _ in tags]

_FORMS_OF_BE = {"be", "am", "is", "are", "was", "were", "been", "being", "'m", "'re"}


def coarse_tag(word: str, penn_tag: str) -> str:
    if word in _FORMS_OF_BE or (word == "'s" and penn_tag == "VBZ"):
        return BE
    return penn_tag if penn_tag in TAGS else UNKNOWN
