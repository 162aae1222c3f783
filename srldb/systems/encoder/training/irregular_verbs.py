"""The past forms of English irregular verbs. No edit script gives their lemmas, and a corpus lacks many of them."""

_VERBS = """
    arise:arose,arisen awake:awoke,awoken bear:bore,borne beat:beaten become:became begin:began,begun bend:bent
    bind:bound bite:bit,bitten bleed:bled blow:blew,blown break:broke,broken breed:bred bring:brought build:built
    burn:burnt buy:bought catch:caught choose:chose,chosen cling:clung come:came creep:crept deal:dealt dig:dug
    dive:dove do:did,done draw:drew,drawn dream:dreamt drink:drank,drunk drive:drove,driven dwell:dwelt eat:ate,eaten
    fall:fell,fallen feed:fed feel:felt fight:fought find:found flee:fled fling:flung fly:flew,flown
    forbid:forbade,forbidden foresee:foresaw,foreseen forget:forgot,forgotten forgive:forgave,forgiven
    freeze:froze,frozen get:got,gotten give:gave,given go:went,gone grind:ground grow:grew,grown hang:hung hear:heard
    hide:hid,hidden hold:held keep:kept kneel:knelt know:knew,known lay:laid lead:led leap:leapt learn:learnt
    leave:left lend:lent lie:lay,lain light:lit lose:lost make:made mean:meant meet:met mislead:misled
    mistake:mistook,mistaken misunderstand:misunderstood mow:mown overcome:overcame overhear:overheard
    oversee:oversaw,overseen overtake:overtook,overtaken overthrow:overthrew,overthrown pay:paid rebuild:rebuilt
    repay:repaid rewrite:rewrote,rewritten ride:rode,ridden ring:rang,rung rise:rose,risen run:ran say:said
    see:saw,seen seek:sought sell:sold send:sent sew:sewn shake:shook,shaken shine:shone shoot:shot show:shown
    shrink:shrank,shrunk sing:sang,sung sink:sank,sunk sit:sat slay:slew,slain sleep:slept slide:slid smell:smelt
    sow:sown speak:spoke,spoken speed:sped spell:spelt spend:spent spill:spilt spin:spun spit:spat spoil:spoilt
    spring:sprang,sprung stand:stood steal:stole,stolen stick:stuck sting:stung stink:stank,stunk stride:strode
    strike:struck,stricken strive:strove,striven swear:swore,sworn sweep:swept swell:swollen swim:swam,swum
    swing:swung take:took,taken teach:taught tear:tore,torn tell:told think:thought throw:threw,thrown
    tread:trod,trodden undergo:underwent,undergone understand:understood undertake:undertook,undertaken
    undo:undid,undone uphold:upheld wake:woke,woken wear:wore,worn weave:wove,woven weep:wept win:won wind:wound
    withdraw:withdrew,withdrawn withhold:withheld withstand:withstood wring:wrung write:wrote,written
"""
LEMMAS = {form: verb.partition(":")[0] for verb in _VERBS.split() for form in verb.partition(":")[2].split(",")}
TAGS = ("VBD", "VBN", "VERB")  # the Penn and universal tags that they can have
