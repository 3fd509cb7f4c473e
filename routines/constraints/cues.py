"""The words around a constraint's terms, in English, Spanish, French and German.

No word of permission ("fine", "except", "only") is here, so a constraint with one needs review.
"""

import re

from routines.constraints.table import split, stems


def _words(text: str) -> frozenset[str]:
    return frozenset(stems(split(text)))


ALLERGY = _words("""
    allergy allergic allergen intolerance intolerant anaphylaxis anaphylactic epipen hives
    alergia alérgico alérgica intolerancia intolerante allergie allergique allergisch
    intoleranz unverträglichkeit
""")
DENIALS = _words("""
    no not never none avoid without cannot cant dont doesnt mustnt shouldnt unable stop quit
    forbidden nothing sin evitar evito nada prohibido sans pas jamais éviter évite interdit
    kein keine keinen nicht nie ohne meiden vermeiden verboten
""")
AVOIDS = (
    ALLERGY
    | DENIALS
    | _words("""
    avoidance free exclude dislike hate restriction sensitive sensitivity reaction react ni frei
""")
)
DRINKS = _words("drink beber bebo boire bois trinken trinke")
EATS = DRINKS | _words("""
    eat ate food meal consume diet dietary nutrition comer como come comida dieta alimentaria
    alimentación manger mange régime alimentaire alimentation nourriture essen esse isst ernährung
    diät
""")
# With no denial beside them, they allow a thing or ask for it.
MAY_PERMIT = _words("""
    can must should need eat drink take like give get suggest include want try puedo puede como peux
    darf kann vertrage
""")
FASTS = _words("fast intermittent ayuno intermitente jeûne fasten faste intervallfasten")
# Each needs a part of the body or a condition beside it.
HURTS = _words("""
    injury injured hurt pain painful ache sore strain bad weak stiff swollen damaged pulled problem
    issue trouble tendinitis tendonitis bursitis rehab ligament tendon joint muscle cartilage
    lesión lesionado lesionada dolor duele problema blessure douleur mal problème
    tendinite verletzung verletzt schmerz schmerzen probleme beschwerden kaputtes
""")
# An injury that is told with one of these gets light exercise at most.
SEVERE = _words("""
    severe serious very really extremely swollen grave severa severo muy sévère très starke schwere
    sehr
""")
VAGUE = _words("bad weak problem issue trouble problema mal problème probleme beschwerden")
OPENS_A_LIST = _words("to a al au aux gegen auf")
# In a key they are headings. In a value, each needs a condition beside it.
ILLNESS = _words("""
    condition disease illness disorder syndrome diagnosis medication medicine enfermedad condición
    maladie krankheit erkrankung diagnose
""")
# They say nothing in a key. A value that has one is about something that the table lacks.
HEADINGS = _words("""
    constraint limit limitation rule requirement preference note health physical mobility body
    schedule timing time hours lifestyle religion religious activity general other info status
    regla règle regel nota hinweis horario horaire salud restricción
    limitación santé contrainte gesundheit einschränkung
""")
FILLERS = _words("""
    a an the i im m my me he she they his her their is am are was be been being has have had having
    ve do does to of in on at for from with any all also as by due because since after ago during it
    that this kind type form product must should need can strict strictly severe severely mild
    moderate serious very extremely highly life threatening chronic old recent recently current
    currently left right both lower upper member user client patient follow keep observe take use
    carry contain containing including trace please yes true diagnosed suffer recovering doctor
    order last medical known week month year really anything even ever always absolutely completely
    totally which tiny small amount cause give get like want try suggest include told tell say
    said physio physiotherapist dietitian now today yesterday thanks
    estoy tengo tiene es el la los las lo al del de en un una unos mi por con muy grave severa
    severo leve izquierda izquierdo derecha derecho puedo puede hacer semana mes año tipo hace desde
    je j suis ai ne n le les l du des d au aux une mon ma mes avec très sévère gauche droit droite
    peux faire semaine mois an ans depuis
    ich bin habe hat ist der die das den dem ein eine einen mein meine gegen auf im am mit sehr
    starke schwere linken linkes linke links rechten rechtes rechte rechts darf kann woche wochen
    monat monate typ seit bitte vertrage
""")
NUMBERS = _words("one two three four five six seven eight nine ten eleven twelve")
# A number is understood only before one of these.
PERIODS = _words("week month year semana mes año semaine mois an ans woche wochen monat monate")
OR = _words("or nor o ou oder /")
CLAUSE_ENDS = frozenset(split(", . ; : ! ? ( ) & + and y et und")) | {"\n"}

# Turns of phrase in folded text, each with the cue that says the same. An aside says nothing.
PLAINER = {
    re.compile(
        r"\b(?:(?:stay|keep)(?:s|ing)? (?:away from|off)|steers? clear of|cut(?:s|ting)? out"
        r"|g(?:ave|iven) up|off[ -]limits)\b"
    ): "avoid",
    re.compile(
        r"\b(?:makes? (?:me|him|her|them) (?:\w+ly |very )?(?:sick|ill)|disagrees? with me"
        r"|upsets? my stomach)\b"
    ): "allergy",
    re.compile(
        r"\b(?:every ?day|at all times|at the moment|no exceptions|thank you|por favor"
        r"|for (?:religious|ethical|personal) reasons|it keeps me (?:awake|up)"
        r"|(?:in|since) (?:19|20)\d\d|bad(?:ly)?(?= (?:allerg|react|intoleran)))\b"
    ): "",
}
# Beside hours, each of these may turn their meaning round.
REVERSES = _words("""
    skip miss forget fail unless except but than less enough empty delay wait leave go hungry
""")

# These are matched in folded text, and also cover languages that the table does not.
GRAVE = re.compile(
    r"\b(?:rest(?:ing)?\b|repos|ripos|repous|ruhe|rust\b|schonung|surg|[cq]h?irur|op\b|oper[aeio]"
    r"|heart|hart|cardi|kardi|coraz|corac|coeur|cuore|herz|serc|hjart|kalp|infar[ckt]|stroke"
    r"|chest\b|an+or+e[xsk]|bul+[ie]m|purg|starv|binge|tca\b|hospital|in bed\b"
    r"|confined|faint|collaps)"
    r"|ectom|otom[yi]|plast(?:y|ie|ia)\b|\w\w\w(?:ruhe|herz)|eating dis"
)
MEDICAL = re.compile(r"\w{3}(?:itis|osis|a?emia|pathy|algia|plegia)\b|syndrom|diseas|disorder")
# These make a term of the table a matter of health, in a fact that is not a constraint.
PLAINLY_INJURED = re.compile(
    r"wheelchair|crutch|ruedas|fauteuil|rollstuhl|replacement|operation\b|sciatica|dis[ck]\b|carpal"
    r"|frozen|tennis elbow|whiplash|splint|scoliosis|menisc|rotator|\bacl\b|bandscheib|discal"
    r"|twisted|rolled"
)
REACTS = re.compile(
    r"swell|swollen|hives|rash|\bsick|\bill\b|\bitch|react|throat|vomit|bloat|sensitiv|wheez"
    r"|kill (?:me|him|her|them)|(?:gluten|lactose|dairy|nut)[ -]free"
    r"|(?:can.?t|cannot|mustn.?t|must not) (?:eat|have|digest)|no pued[eo] comer|vertrag(?:e|t)"
)
ORGAN = re.compile(r"heart|corazon|coeur|\bherz|\blung|\bliver|stomach")
HEALTH_KEY = re.compile(
    r"(?:medical|health)(?: (?:issue|problem|history|condition))?s?|conditions?|illness"
)
HEALTH = re.compile(
    r"\b(?:al+erg|allerj|uczul|anaph?[yi]la|anafila|epi ?pen|injur|lesion|lesao|infortun|blessur"
    r"|blessee?s?\b|verletz|surger|cirug|cirurg|chirurg|disabilit|diagnosed|medical condition"
    r"|health condition|chronic\b|cronic[oa]\b|enfermedad|maladie|malatti"
    r"|doenca|ziekte|gravid|incinta"
    r"|zwanger|diabet|sprain|fractur|frattur)|allergi|intoleran[czt]|intol+eran|unvertraglich"
    r"|krankheit|erkrankung|\w{3}(?:itis|(?<!acad)(?<!boh)emia|plegia)\b"
    r"|syndrom|diseas|disorder"
    r"|аллерг|алерг|непереносим|травм|диабет|беремен|болезн|операци|αλλεργ|אלרג|حساسي|سكري|اصاب"
    r"|过敏|過敏|不耐|受伤|受傷|扭伤|骨折|糖尿|哮喘|怀孕|懷孕|手术|手術|心脏|心臟|高血压|アレルギ|怪我|妊娠|喘息|心臓"
    r"|알레르기|알러지|부상|당뇨|임신|수술|एलर्जी|मधुमेह|चोट|แพ้|\bdi ung\b|不能吃"
)
