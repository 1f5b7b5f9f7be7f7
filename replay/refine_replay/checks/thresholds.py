"""Every line that a check draws, with its reason. Changing one changes verdicts: raise the rule's revision."""

# Lost code


# Whether a text is whole


# References


# Lint
