"""What a recorded refine is compared with: its replay under each policy, and other stored versions."""
