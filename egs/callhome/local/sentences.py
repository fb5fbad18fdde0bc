"""Small talk from a small grammar."""

import re
from random import Random

_RULES = {
    "sentence": "{who} {did} {what} {when}.|{opener} {who} {did} {what} {where}.|Did you know that {who} {did} {what}?"
    "|{what} was {how} {when}.|{who} {did} {what} {where} because {what} was {how}.|Is {what} still {where}?|{reply}.",
    "opener": "Well|I think|You know|Apparently|I heard that|It turns out|Believe it or not",
    "who": "my sister|our neighbour|the doctor|uncle George|a young teacher|the children|she|we|your cousin|nobody",
    "did": "bought|painted|found|borrowed|repaired|forgot|photographed|sold|measured|washed|chose|delivered",
    "what": "the {how} {thing}|that {thing}|her {how} {thing}|another {thing}",
    "thing": "bicycle|kitchen table|garage door|violin|newspaper|jacket|fishing boat|oven|suitcase|calendar|toy",
    "how": "yellow|enormous|cheap|beautiful|heavy|strange|broken|useful|noisy|smooth",
    "when": "yesterday|last Thursday|in the spring|before breakfast|two weeks ago|during the holidays|at midnight",
    "where": "at the market|near the station|behind the church|in the village|by the river|upstairs|at school",
    "reply": "Yes of course|Oh really|That sounds good|I am not so sure|Right|No way|I see what you mean",
}


def sentence(random: Random, rule: str = "sentence") -> str:
    return re.sub(r"\{(\w+)\}", lambda match: sentence(random, match[1]), random.choice(_RULES[rule].split("|")))
