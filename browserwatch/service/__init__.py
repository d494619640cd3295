"""The long-running service, and the `doctor` checks of an installation."""
