"""The English that matters to an abbreviation."""

# An abbreviation seldom takes a letter from these, and a long form seldom starts with one.
FUNCTION_WORDS = frozenset(
    """a about after against all also among an and any are as at be because been before being
    between both but by called can could designated did do does during each either for from had has
    have however if in include included includes including into is it its known may more most named
    namely neither no nor not of on onto or other our over per s several since so some such than
    that the their then there therefore these they this those through thus to termed under upon used
    using versus via vs was we were when where whereas whether which while who whose will with
    within without""".split()  # noqa: SIM905
)
GREEK_LETTERS = frozenset(
    """alpha beta gamma delta epsilon zeta theta kappa lambda sigma omega""".split()  # noqa: SIM905
)

_NUMBERS = (
    "one first i|two second ii double|three third iii triple|four fourth iv|five fifth v|"
    "six sixth vi|seven vii|eight viii|nine ix|ten"
)
# How a word may stand in a short form, other than by its own letters.
SYMBOLS = {
    word: str(number)
    for number, words in enumerate(_NUMBERS.split("|"), 1)
    for word in words.split()
} | {
    "antimony": "sb",
    "copper": "cu",
    "cross": "x",
    "gold": "au",
    "hydroxy": "oh",
    "hydroxyl": "oh",
    "iron": "fe",
    "lead": "pb",
    "mercury": "hg",
    "potassium": "k",
    "silver": "ag",
    "sodium": "na",
    "tin": "sn",
    "tungsten": "w",
}
