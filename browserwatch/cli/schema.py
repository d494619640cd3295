def schema() -> None:
    """To be written."""
