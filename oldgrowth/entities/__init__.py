"""Entities as rules see them: their handles, moving them, what they perceive, and how players name them."""
