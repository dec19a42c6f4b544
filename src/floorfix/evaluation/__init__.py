"""How well a site does: metrics, studies and the report."""
