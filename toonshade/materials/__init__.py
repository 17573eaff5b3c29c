"""Looks: declaring them, their parameters and options, and shading buffers with them."""
