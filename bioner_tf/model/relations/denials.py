"""Whether a sentence denies a relation: "X was not associated with Y" is no evidence for one.

A sentence is read as lower-case words with a space after each, and with `@` for each mention. The
two mentions in question cut it into the words before, between and after them.
"""

import re

# Where one statement ends and the next begins.
_BREAK = (
    r"(?:but|whereas|while|although|though|however|because|since|except|;|:|suggesting|indicating"
    r"|, when|, it|, we|and also)"
)
_IN_CLAUSE = rf"(?:(?!{_BREAK} |, (?:and|or|which) |and (?:\w+ly )?\w+ed )\S+ )"
_LIST = r"(?:(?:@|,|/|-|\(|\)|and|or|nor|the|with|of|in|to|by|for|on|that|those) )"
_LINK = (
    r"(?:associat|correlat|relat|link|effect|affect|influenc|impact|interact|bind|role|evidence|"
    r"differ|chang|alter|increas|decreas|reduc|inhibit|activat|induc|caus|contribut|benefit|"
    r"risk|involve|respons|improve|significan|support|connect|better|superior|predict)\w*"
)
# "Not only" adds, and "not known" leaves open.
_OPEN = (
    r"(?:(?:yet|been|be|well|fully|completely|entirely|\w+ly) )*"
    r"(?:only|just|known|clear|understood|studied|investigated|elucidated|examined|explored|"
    r"established|reported|described|defined|determined|characteri[sz]ed|respond\w*|\w*common)"
)
_NOT = rf"(?:(?:not|never|cannot|\w+n ['’] t) (?!{_OPEN} ))"
_NO_LINK = rf"(?:(?:no|(?<!or )without|lack of|absence of) (?:\S+ ){{0,3}}?{_LINK} (?!factor))"
_UNMOVED = (
    r"(?:(?:un(?:related|affected|changed|altered|likely)"
    r"|in(?:effective|significant)|dispensable) )"
)
_DENIAL = (
    rf"(?:{_NOT}|{_NO_LINK}|{_UNMOVED}|(?:fail\w*|unable) to |neither |nor "
    r"|(?<!an )(?:independent|irrespective|regardless) of )"
)

# "X did not bind Y"; "X bound Z but not Y".
_BETWEEN = re.compile(rf"(?<!\S){_DENIAL}{_IN_CLAUSE}{{0,25}}$")
# In "X, but not Z, bound Y", "X (not Z) bound Y" and "X, which Z lacks, bound Y", the denial is
# about something else.
_ASIDE = re.compile(
    rf"(?<!\S)(?:(?:but|and|,) not {_LIST}*?@ (?:, |(?!{_LIST}))(?=\S)|\( [^()]*\) "
    r"|, (?:but not|which) [^,]*, (?!and |or |nor )|(?:that|who) (?:did|do|does|had) not )"
)
# "We found no association between X and Y"; "Neither X nor Z bound Y".
_BEFORE = re.compile(
    rf"(?<!\S)(?:{_NO_LINK}|(?:{_NOT}|(?:fail\w*|unable) to )(?:\S+ ){{0,4}}?{_LINK} |neither "
    rf"|none of |no (?:\S+ ){{0,2}}?(?:mutation|variant)s? (?:in|of) ){_IN_CLAUSE}{{0,20}}$"
)
# In "Although Z had no effect, X bound Y", the denial ends at the comma.
_CONCESSION = re.compile(r"^(?:although|though|while|whereas|despite|because|since|when) [^,]*, ")
# "Z did not prevent X-induced Y" takes it for granted that X induces Y.
_PRESUMED = re.compile(r"(?:\) )?(?:- )?(?:induced|stimulated|evoked|mediated) (?:\S+ ){0,2}")
_EXCEPTED = re.compile(rf"(?<!\S)(?:but|and|,) not {_LIST}*$")
_ONE_CLAUSE = re.compile(rf"{_IN_CLAUSE}*")
# "X and Y were not correlated"; "The effect of X on Y was not significant".
_JOINED = re.compile(r"(?:\S+ ){0,3}(?:and|on|with|to|left) (?:\S+ ){0,3}")
_AFTER = re.compile(
    rf"(?:(?!{_BREAK} |,|@|that |which |who )\S+ ){{0,5}}?"
    rf"(?:{_NOT}(?:\w+ ){{0,3}}?(?:{_LINK}|found|observed|seen|detected|confirmed|replicated) "
    rf"|{_NO_LINK}|{_UNMOVED})(?!(?:\S+ ){{0,6}}@)"
)
# The patterns look no further, so a long sentence takes no longer.
REACH = 40


def is_denied(before: str, between: str, after: str) -> bool:
    """Whether a sentence says that two of its mentions are not related.

    Args:
        before: its words before the first mention.
        between: those between the two.
        after: those after the second.
    """
    if _BETWEEN.search(_ASIDE.sub("", between)):
        return True
    if _PRESUMED.fullmatch(between):
        return False
    before = _CONCESSION.sub("", before)
    is_one_clause = _ONE_CLAUSE.fullmatch(between)
    if is_one_clause and (_BEFORE.search(before) or _EXCEPTED.search(before)):
        return True
    return bool(_JOINED.fullmatch(between) and _AFTER.match(after))
