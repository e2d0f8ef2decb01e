"""Where points and labels go on a plane, and how Matplotlib draws each kind of picture."""
