"""Where readings come from: pins, multiplexers, other sources and switches."""
