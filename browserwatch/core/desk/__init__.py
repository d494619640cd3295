"""The rules behind what someone with an account may ask."""
