"""Declaring a world, and loading its files."""
