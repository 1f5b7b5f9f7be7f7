"""Put what one edit lost back into a later version, and keep all the work that came since.

`survey` finds the pieces, `assembly` puts chosen ones in with what they need, and `grafting` checks the result.
"""
