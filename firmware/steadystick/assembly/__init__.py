"""Making a control from its settings. A board forgets this code afterwards."""
