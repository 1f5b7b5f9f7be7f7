"""Start a backend in the sandbox, and find out whether it saves what it is sent."""
