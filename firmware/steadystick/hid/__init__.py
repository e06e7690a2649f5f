"""What a `Gamepad` says over USB, and when."""
