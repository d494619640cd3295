"""What every outgoing connection shares: the address guard, the system proxy and exact URLs."""
