"""Reading models and saved looks."""
