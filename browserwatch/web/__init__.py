"""The web pages, the REST API and the probes that `run` serves."""
