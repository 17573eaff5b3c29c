"""Tracing and compiling: from Python expressions to programs that the C engine runs."""
