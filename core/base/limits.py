"""The largest things that Heedful takes."""

MEMORY_CHARACTERS = 10_000
MESSAGE_CHARACTERS = 2_000_000
NAME_CHARACTERS = 60
ATTACHMENT_BYTES = 20 * 2**20
IMPORT_BYTES = 20 * 2**30  # all the files that are read, unpacked
IMPORT_CHAT_BYTES = 128 * 2**20  # one chat, which is held in memory whole
IMPORT_TEXT_BYTES = 20 * 2**20  # one Markdown or text file
IMPORT_NESTING = 100
ZIP_EXPANSION = 500
SUGGESTION_CHARACTERS = 1_000
SUGGESTIONS_AN_HOUR = 60
MAILBOX_BYTES = 2 * 2**30
