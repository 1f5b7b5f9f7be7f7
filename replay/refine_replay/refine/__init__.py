"""One refine: merge, the policies, and the loop that yields steps."""
