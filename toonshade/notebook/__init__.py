"""Tools for looking at looks: plots, sheets, turntables and the live editor."""
