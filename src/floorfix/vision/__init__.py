"""Photos to a belief: decode, encode, retrieve, and refine by geometry."""
