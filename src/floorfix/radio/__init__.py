"""WiFi scans become beliefs."""
