"""The little that ranking knows about particular languages."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = _words(
    """
    a about after again all also am an and any are as at be because been before being both but by
    can could d did didn do does doesn doing don during each for from had has have having he her
    here hers herself him himself his how i if in into is isn it its itself just ll m many me more
    most much my myself no not of off on once only or other our ours out over re s she should so
    some such t than that the their theirs them then there these they this those through to too up
    us ve very was wasn we were what when where which while who whom whose why will with would you
    your yours kind kinds type types

    а без бы был была были было в вы где да для до его ее если же за и из или их к как какая какие
    какой когда кто ли меня мне мое мои мой моя мы на не но о об он она они от по почему с так то ты
    у что это я

    الى التي الذي ان انا انت او اين عن على في كان كيف لا ما ماذا متى مع من هذا هذه هل هو هي و

    的 了 是 我 你 他 她 吗 呢 吧 在 和 什 么 什么
    """  # noqa: RUF001
)

# A stemmer cannot see that "went" answers "where did she go".
_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
    catch:caught child:children,kid,kids choose:chose,chosen come:came draw:drew,drawn
    drink:drank drive:drove,driven eat:ate,eaten fall:fell,fallen feel:felt fight:fought find:found
    fly:flew,flown foot:feet forget:forgot,forgotten get:got,gotten give:gave,given
    go:went,gone,goes grow:grew,grown hear:heard hold:held keep:kept know:knew,known lead:led
    learn:learnt lose:lost make:made man:men mean:meant meet:met pay:paid ride:rode,ridden run:ran
    say:said see:saw,seen sell:sold send:sent sing:sang,sung sit:sat sleep:slept speak:spoke,spoken
    spend:spent swim:swam take:took,taken teach:taught tell:told think:thought throw:threw,thrown
    tooth:teeth wake:woke,woken wear:wore,worn win:won woman:women write:wrote,written
    mother:mom,mum father:dad
"""
BASE_FORMS = {
    form: base
    for base, forms in (entry.split(":") for entry in _IRREGULAR.split())
    for form in forms.split(",")
}

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)

TIME_WORDS = _words(
    """
    yesterday today tonight tomorrow ago last next recently since week weeks weekend weekends month
    months year years monday tuesday wednesday thursday friday saturday sunday
    вчера сегодня завтра назад недавно امس اليوم غدا منذ 昨天 今天 明天 上周 下周 去年
    """
)
QUESTION_MARKS = "?\uff1f\u061f"
ASKS_WHEN = re.compile(
    r"^\W*(?:when|когда|متى)\b|\bhow long\b|\b(?:what|which) (?:year|month|day|date)\b|什么时候"
)
