"""The two built-in themes. Screens use only theme variables, so any of Textual's themes works too."""

from textual.theme import Theme

DARK = Theme(
    "replay-dark",
    primary="#4c9be8",
    secondary="#3fb6b2",
    accent="#b58cf0",
    success="#3fb950",
    warning="#e0a52b",
    error="#f0524a",
    foreground="#dde3ea",
    background="#0f1319",
    surface="#161c24",
    panel="#212a36",
    variables={"scrollbar": "#3a4656", "scrollbar-background": "#0f1319"},
)
LIGHT = Theme(
    "replay-light",
    primary="#1f7ae0",
    secondary="#14919b",
    accent="#9558f0",
    success="#1f9d45",
    warning="#d98a00",
    error="#f0323c",
    foreground="#1b2027",
    background="#ffffff",
    surface="#f3f5f8",
    panel="#e2e7ee",
    dark=False,
    variables={"scrollbar": "#b5bfcc", "scrollbar-background": "#ffffff"},
)
