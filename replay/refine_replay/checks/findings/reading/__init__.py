"""What several checks read from a project: manifests, routes, requests."""
