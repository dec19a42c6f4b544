"""Self-hosted indoor positioning from photos and WiFi."""
