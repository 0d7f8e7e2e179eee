"""Accounts, what stands in for their passwords, and who may come in."""
