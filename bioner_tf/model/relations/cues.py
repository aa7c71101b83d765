"""Kinds of word that tell how two things are related.

Word vectors put "increase" next to "decrease", and a few hundred abstracts are too few to learn
the difference from. A stored head depends on this list: a change needs a new format of the part.
"""

import functools
import re

import numpy as np

# Each kind's whole words, in lower case. A `*` stands for any ending, and the first match counts.
_TABLE = r"""
negation: not no never neither nor cannot none fail fails failed unable unrelated unaffected
    unchanged unaltered ineffective independent irrespective regardless insignificant nonsignificant
    unlikely dispensable t
without: without lack* absence absent
blocker: inhibitor inhibitors antagonist* blocker* blockade anti antibod* sirna* shrna* scavenger*
loss: knock* deficien* silenc* deplet* ablat* null ko loss deprivation inactivat* haploinsuff*
    defect* disrupt*
gain: overexpress* agonist* activator* transgenic ectopic exogenous inducer* gain mimic*
relief: ameliorat* attenuat* protect* prevent* alleviat* improv* revers* rescu* restor* mitigat*
    reliev* relief neuroprotect* cardioprotect* renoprotect* hepatoprotect* against counteract*
    normaliz* benefi* resolv* recover* remission abolish* abrogat* prophyla*
therapy: therap* efficac* effective* cure* manage* treat treating antitumor anticancer
dosing: treat* pretreat* administ* inject* infus* receiv* dose* dosage* expos* given taking mg oral*
    intraven* intraperiton*
down: inhibit* decreas* reduc* suppress* downregul* down lower* block* repress* diminish* impair*
    declin* low less negative* invers* antagoniz* degrad* blunt* fell drop*
up: increas* elevat* enhanc* upregul* up high* rais* augment* potentiat* greater positive*
    accumulat* rise exacerbat* aggravat* accelerat* worsen*
activation: activat* stimulat* promote promotes promoted promoting promotion phosphorylat*
    transactivat* facilitat*
induction: induc* evok* elicit* provok* trigger*
cause: caus* due lead leads leading led resulted resulting responsible underl* produced produces
    develop developed developing secondary attribut*
harm: toxic* adverse side complicat* overdos* poison* intoxicat*
binding: bind* bound interact* complex complexes ligand* affinit* coimmunoprecip* heterodimer*
    recruit* receptor*
association: associat* correlat* link* relat* involv* implicat* contribut* role roles predict*
    marker* biomarker*
regulation: regulat* modulat* mediat* affect* effect effects influenc* alter* depend* requir*
    target* via through chang* impact* respons*
risk: risk* susceptib* predispos* odds
resistance: resistan* sensitiv* sensitiz* refractory
combination: combin* plus coadminist* cotreat* concomitant* together synerg* regimen* co
comparison: compar* versus vs than superior inferior similar* differ*
conversion: convert* conversion metaboli[tsz]* cataly* substrate* synthes* transport*
mutation: mutat* mutant* missense nonsense frameshift deletion* insertion* substitut* heterozyg*
    homozyg* truncat*
polymorphism: polymorph* snp* allel* genotyp* haplotyp* varia* carrier*
amount: express* level* mrna activit* product* secret* releas* concentrat* content*
pathway: pathway* signal* axis cascade* downstream upstream
subject: patient* famil* subject* case* women men child* mice rats cohort* individual*
control: control* healthy placebo vehicle wild normal
significance: significant* markedly strong* dramatic* p
finding: suggest* conclu* demonstrat* indicat* show* reveal* found identif* observ* result results
    finding* novel report* confirm* detect*
question: whether investigat* examin* evaluat* aim* assess* determin* hypothes* explor* studied
    tested unknown unclear objective* purpose sought
method: measur* analy* assay* using method* perform* screen* sequenc* blot* stain*
background: known previous* common* characteriz* background widely used
example: includ* such like namely
contrast: but whereas while although though however except ; despite
relative: which that who whose
and: and or
comma: ,
opening: \( \[
closing: \) \]
joiner: - /
by: by after following upon
of: of
in: in
with: with
for: for
be: is are was were be been
article: a an
number: \d+
"""
_WORDS = dict(re.findall(r"(\w+):((?:.|\n )*)", _TABLE))
CUES = ("none", *_WORDS)
_KINDS = re.compile(
    "|".join(
        f"({'|'.join(words.replace('*', '.*').split())})" for words in _WORDS.values()
    ).encode()
)


def cue_ids(strings: np.ndarray) -> np.ndarray:
    """Each token's place in `CUES`.

    Args:
        strings: the tokens, in UTF-8.
    """
    return np.fromiter(map(_cue_id, strings.tolist()), np.int32, len(strings))


@functools.lru_cache(maxsize=2**17)
def _cue_id(token: bytes) -> int:
    match = _KINDS.fullmatch(token.lower())
    return (match and match.lastindex) or 0
