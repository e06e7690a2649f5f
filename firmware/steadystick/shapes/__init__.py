"""Optional steps that each see only a position. One is loaded when its option is first used."""
