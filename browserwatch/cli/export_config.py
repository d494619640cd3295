def export_config() -> None:
    """To be written."""
