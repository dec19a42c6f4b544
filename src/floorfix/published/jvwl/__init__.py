"""JVWL, from "Multi-Floor Indoor Localization Based on Multi-Modal Sensors", and its baselines."""
