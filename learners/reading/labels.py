"""What the reader can say of a message. The training briefs define each label."""

STATEMENTS = ("fact", "deadline", "decision", "preference", "relationship", "rule", "me", "taste")
ENDINGS = ("cancelled", "done", "withdrawn")
COMMANDS = ("remember", "forget", "recall")
SWITCHES = ("private", "pause", "play", "real")
ACTS = ("", *STATEMENTS, "amend", *ENDINGS, *COMMANDS, *SWITCHES, "secret", "correction")

POSITIONS = ("1", "2", "3", "4", "5", "last")
POINTERS = ("it", "its", *POSITIONS)
DATES = ("date", "past", "was", "every")
AMOUNTS = ("up", "down")
DETAILS = ("", *POINTERS, *DATES, *AMOUNTS, "option")

LINKS = ("ref", "topic", "about", "old")

REQUESTS = (
    *("comparison", "howto", "code", "summary", "explanation", "writing", "ideas"),
    *("overview", "earlier", "agenda", "resume", "other"),
    *("worked", "failed", "advice"),  # what the user says of the answer before
)
RELATIONS = ("both", "same", "replace", "ends")
