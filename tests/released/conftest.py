# A release's fixtures run under `test_releases.py`, since its known miss fails by design once it is caught.
collect_ignore_glob = ["*/fixtures"]
