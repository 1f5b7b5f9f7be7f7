"""From verdicts to a work queue: damage, incidents, marks and recovery."""
