"""English words that say little about a text's subject."""

_COMMON = """a an the and or but if of to in on at by for with from as is are was were be been being am do does did have
has had i me my we us our you your he him his she her it its they them their this that these those what which who whom
when where why how can could would should will might so than then there here about into up out over any some now also
too just still please i'm i've i'd i'll we're we've we'll it's that's what's s t d ll m re ve"""
COMMON = frozenset(_COMMON.split())


# No statement ends in one of these, so a span that does was cut short.
LEADING_ON = frozenset("a an the my our their and or but of for per till until with from than at by to is are".split())  # noqa: SIM905
# A statement that starts with one of these has a subject of its own.
OPENING = frozenset("i im ive we weve my our".split())  # noqa: SIM905
