"""English words that are also names. To be listed only sends a doubtful use to the gate."""

_WORDS = """
    ace amber angel art ash autumn bear bell berry bill blade blaze blue bob bolt boss bot brook bud buddy candy captain
    chance charity chase chip chuck clay cliff cloud coach cookie crystal daisy dash dawn destiny doc dot dream drew
    dusk earl echo ember eve faith fern flint forest fox frank frost gene ghost ginger glitch grace grant gray grey guy
    happy harmony hazel heather holly honey hope hunter iris ivy jack jade jay jet joy king lance light lily link lucky
    major mark max melody mercy miles mint misty moon nick night olive page pat patch patience pearl penny pepper pixel
    prince queen rain ray red reed rich river rob rocky rod rose ruby rusty sage sandy scout shadow sky smoke snow spark
    spike spirit spring star stone storm sue summer sun sunny tank victor violet wade ward will willow winter wolf wood
"""
EVERYDAY_NAMES = frozenset(_WORDS.split())

_DATES = "march april may june july august monday tuesday wednesday thursday friday saturday sunday"
ALWAYS_CAPITALISED = frozenset(_DATES.split())
