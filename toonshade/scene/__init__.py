"""Meshes, scenes and cameras, and rendering them."""
