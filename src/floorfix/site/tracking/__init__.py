"""Following a walk: each capture's belief is combined with those around it."""
