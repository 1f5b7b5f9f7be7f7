"""Where the `substance` rule draws its lines.

Amounts are words of code, each distinct run of three counted once; a word is about ten characters of
formatted source. Shares are of the parent's field.
"""

# Lost substance. A field is gutted when under KEPT of it lives on anywhere (`FieldCheck.substance_kept`)
# and it has shrunk to under REMAINS, padding aside.
KEPT = 0.45
REMAINS = 0.42
# Unless TRACE of what left it is in other files of the edit, and those that it newly uses make it up to
# REBUILT of its size.
TRACE = 0.15
REBUILT = 0.65
# What gutted fields must lose between them, in words or in characters. MIN_LOST_WHOLE is enough when a whole
# page or component goes, or most of a small app's field.
MIN_LOST = 200
MIN_LOST_CHARACTERS = 2000
MIN_LOST_WHOLE = 40
# A field that keeps its length is overwritten when under OVERWRITTEN of it lives on, and under UNRELATED of
# the words that only its lost code used are used again. In a small app, either is enough.
OVERWRITTEN = 0.15
UNRELATED = 0.2
MIN_OVERWRITTEN = 100
# A field that stops or starts mid-way has lost code when under this share of it lives on.
KEPT_IF_CUT = 0.67
# An app of this many fields or fewer is searched in full.
SMALL_APP = 12

# Hollowed bodies. A body is hollow when it shrinks to under HOLLOW and its code is found nowhere. Stubs count
# once they lose MIN_STUBBED between them; other hollow bodies once they held HOLLOWED of the field.
HOLLOW = 0.3
MIN_STUBBED = 30
HOLLOWED = 0.35

# Placeholders: what must be gone from the spot where one stands, or else from its field.
MIN_BESIDE_PLACEHOLDER = 15
NEAR_PLACEHOLDER = 0.2

# Erosion: passing refines together lose over this share of an app.
ERODED = 0.5
