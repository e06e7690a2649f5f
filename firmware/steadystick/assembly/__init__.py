"""Making a control's steps and its job. A board forgets most of this code afterwards."""
