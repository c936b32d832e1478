"""The kinds of correction. Those on one axis exclude each other."""

AXES = (
    ("shorter", "longer"),
    ("table", "bullets", "prose", "steps"),
    ("simpler", "technical"),
    ("formal", "casual"),
    ("no_filler",),
    ("no_emoji",),
    ("examples",),
    ("code_only",),
    ("sources",),
    ("other",),
)
STYLES = tuple(kind for axis in AXES for kind in axis)
