"""Bases of exact and of partial rules."""
