"""Things that looks and scenes are made of: images, buffers, textures, ramps and outlines."""
