"""The English words that say nothing by themselves. Search, topics and the trait guards each add their own."""

_WORDS = """
    a about all an and any are at be been but can could do does for from get had has have her him his how i in into it
    its just me my no not of on one or our out she should so some than that the them then there they this to too very
    was were what when where which who why will with would you your
"""
STOP_WORDS = frozenset(_WORDS.split())
