"""All apps together: rates by model, the threshold sweep, what a policy would do, and the canary."""
