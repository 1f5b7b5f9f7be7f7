"""Every line that a check draws, with its reason. Changing one changes verdicts: raise the rule's revision."""

# Lost code. Amounts are words of code, without comments and imports; a word is about ten characters of source.

# Fewer words than this are a rewording.
FEWEST_WORDS = 6
# A field is gutted when under KEPT of it lives on anywhere, and it has shrunk to under REMAINS. Above those, losing
# a feature cannot be told from removing one. A field that now stops mid-way needs to lose less.
KEPT = 0.45
REMAINS = 0.42
KEPT_IF_CUT = 0.67
# Small files among many are often reworked. One of under SMALL_FILE characters is gutted only if it is
# wiped: under WIPED of it is left. So is a deleted page or component, which is otherwise taken to be replaced.
SMALL_FILE = 1000
WIPED = 0.2
# Under this many words, a line or two, the same holds for a file that is most of its app.
TINY_LOSS = 15
# Code of which under this share lives on was overwritten, however long the new text is.
OVERWRITTEN = 0.1
# The share of a field from which its code is looked for in other files, and from which a move is a split.
NOTABLE = 0.25
# A declaration shares the fate of more than this share of it.
MOSTLY = 0.5
# A function that a split leaves behind counts from this size. Smaller ones are mostly wrappers that were inlined.
DROPPED_WORDS = 40
# A new import is followed this far, which reaches through an index file and a container to the parts.
IMPORT_DEPTH = 3
MOST_IMPORTS_FOLLOWED = 40
# Two skeletons of this many signs are not alike by chance. Reworded code keeps SAME_LENGTH of its length.
SHORTEST_SKELETON = 20
SAME_LENGTH = 0.8
# A string of more characters than this, on one line, is data.
LONGEST_LITERAL = 1000
# A body is hollow when it shrinks to under HOLLOW. A stub, which does nothing at all, has LONGEST_STUB words at most.
HOLLOW = 0.3
LONGEST_STUB = 40
# Stubs count once they lose NOTABLE of a field or, as functions, STUBBED_WORDS. People shorten single bodies on
# purpose, so other hollow ones count when there are FEWEST_SHELLS that held HOLLOWED of the field.
STUBBED_WORDS = 30
FEWEST_SHELLS = 3
HOLLOWED = 0.35
# A placeholder often sits above intact code, so REPLACED_WORDS must be gone from its spot, or ABRIDGED of its field.
REPLACED_WORDS = 15
ABRIDGED = 0.2
# A placeholder is shorter than LONGEST_REMARK. Up to BRIEF_REMARK letters, "unchanged" is all that a remark says.
LONGEST_REMARK = 200
BRIEF_REMARK = 16
# A shorter line than this, such as a closing tag, marks no place in a file.
SHORTEST_LANDMARK = 12
# Erosion: passing refines together lose over ERODED of an app, and it keeps under REPLENISHED of its size. A refine
# that loses under ORDINARY_LOSS is ordinary work, and an app that has grown to OUTGROWN is a new peak.
ERODED = 0.5
REPLENISHED = 0.6
ORDINARY_LOSS = 0.02
OUTGROWN = 1.25
# What keeps lists readable: the faults of one kind in a field, and the characters of a constant that is listed.
MOST_NAMED = 5
SHORTEST_LISTED_VALUE = 200


# Whether a text is whole

# So many characters at a text's end are enough to find that place in the old text, and few enough to be unedited.
CUT_CONTEXT = 40
# A text that still parses is cut off only if this many lines followed. With fewer, its last line was edited.
CUT_LINES = 2
# Two halves are copies when this share of the smaller's lines is in the larger. The rest is what the edit was for.
COPY_SHARE = 0.7
# Fewer lines or values than this recur in a row by chance.
COPY_LINES = 3
# One decoded entity is an edit. More, with none left, is a tool's doing.
DECODED_ENTITIES = 2
# So many characters, after the indentation, tell the start of a line of code from a word in a comment.
LINE_START = 8
# Changed lines are compared one by one up to this many. That bounds the work, and damage to more shows in these.
LINES_COMPARED = 200


# References

# Code whose name is gone was only renamed if the edit lost less than this share of its pairs of words.
MAX_LOST_IN_RENAME = 0.3
# Checking all of a file with fewer characters costs no more than checking its changed lines.
CHECKED_WHOLE = 1000


# Lint

# An address is made of a handful of constants. One that takes more steps to spell out is unknown from there on.
MOST_ADDRESS_STEPS = 64
# A router that is mounted under more prefixes than this, as in a circle, counts as mounted anywhere.
MOST_MOUNTS = 32
# A submit handler that does nothing is short, so an edit that made it so lies within this many characters.
IDLE_HANDLER_REACH = 300
# A designed page was rewritten whole if under this share of its lines is left. On a page of under ten lines, an
# ordinary change does that too.
REWRITTEN_PAGE = 0.3
FEWEST_DESIGNED_LINES = 10
