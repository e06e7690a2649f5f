"""Where readings come from: a channel, a multiplexer, and the hardware under them."""
