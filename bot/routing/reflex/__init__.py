"""The local judge: what a line is after, with no model call.

`guards` takes out the cast's names and friendly emoji. `head` gives the chance of each kind of line, for the whole and
for each sentence. `kinds` adds those up into questions such as "may this be distress?", each with its own threshold.

Beside a capable utility model it only spares calls: the classifier's for plain conversation, and the trait detector's
first for what is surely no request. Under the cautious policy it routes, and abstaining means SIMPLE.

It abstains on everything without the MiniLM embedder, and on a line whose spelling is not English. It is no safety
filter: it sees no context, reads neither the principles nor a room's age restriction, and can settle oblique distress
or innuendo as small talk. `training` says how to teach it more.
"""

from bot.routing.reflex.reflex import Reflex

__all__ = ["Reflex"]
