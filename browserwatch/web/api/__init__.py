"""The REST API. The pages' scripts use it too."""
