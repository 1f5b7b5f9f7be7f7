"""Every line that a graft draws, with its reason. Amounts are words of code, as in the checks."""

# Two chunks in the same place are one thing, changed, if they are ALIKE; or if they start alike and the smaller is
# CONTAINED in the larger. With the same first line it is enough to be RELATED.
ALIKE = 0.45
CONTAINED = 0.6
RELATED = 0.25
# A chunk in another place is known again only from RECOGNISABLE words, and a likeness of STRAYED.
RECOGNISABLE = 8
STRAYED = 0.6
# Each side of a scar needs one line that is known again, or this many that only start like the old ones.
SAME_LINE = 4
# Lists with more pairs of chunks than this are first cut down to where they differ.
MOST_PAIRS = 20_000

# Edits remove a few lines on purpose all the time. A stretch is a loss in itself from this many lines and words.
SUBSTANTIAL_LINES = 10
SUBSTANTIAL_WORDS = 15
# Code was replaced if new code of this share of its size stands in its place, and rewritten if the edit uses this
# share of the terms that only it used.
REPLACED = 0.5
REWRITTEN = 0.4
# A field was rewritten all over if, apart from its plain accidents or else its largest loss, it lost this share.
SCATTERED = 0.3
# A chunk has moved if this share of what was its own stands elsewhere.
MOVED = 0.75
# Code has come back if this share of what was its own stands in one file. From DOUBTFUL on, it may have.
BACK = 0.8
DOUBTFUL = 0.55
# A stretch belongs in the file that has most of so many lines on either side of it, and at least FAMILIAR of them.
SURROUNDINGS = 12
FAMILIAR = 0.25
