"""Unity assets: shaders for both pipelines, materials, textures and their .meta files."""
