"""Users, their sessions, tokens and quotas, and the monitors and receivers that they define."""
