"""Photos to features. Nothing here knows about any one site."""
