"""A seeded office building and its sensors: cameras, WiFi and a lidar robot."""
