"""Where the `substance` rule draws its lines."""

# A field is destroyed when under this share of its code lives on anywhere (`FieldCheck.substance_kept`).
KEPT = 0.4
# Characters of code that a field must lose before that counts.
MIN_LOST = 600
# Passing refines erode an app when together they lose over this share of it.
ERODED = 0.5
