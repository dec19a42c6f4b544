"""Robots: lidar scans to a trajectory and a map, and a map to a survey route."""
