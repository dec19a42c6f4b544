"""Prometheus metrics. They count answers, and say nothing of what was asked or where anyone is."""

import os
from collections import deque

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from floorfix.core.capture import Capture
from floorfix.core.fix import Fix

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # set for several workers, which then report together
RECENT = 200  # answers in the share of unknowns
BUCKETS = (0.002, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        self._registry = own = CollectorRegistry()
        if SHARED_FOLDER in os.environ:
            self._registry = CollectorRegistry()
            MultiProcessCollector(self._registry)

        def gauge(name: str, meaning: str) -> Gauge:
            return Gauge(name, meaning, registry=own, multiprocess_mode="mostrecent")

        self.responses = Counter("floorfix_responses", "HTTP responses.", ["code"], registry=own)
        self.site_written = gauge("floorfix_site_timestamp_seconds", "When the served site was written.")
        self.site_refused = gauge("floorfix_site_refused", "1 while the site file on disk cannot be loaded.")
        self._unknown = gauge("floorfix_unknown_share", f"Share of unknown in the last {RECENT} answers.")
        self._fixes = Counter("floorfix_fixes", "Answers to queries.", ["signals", "status"], registry=own)
        self._seconds = Histogram(
            "floorfix_fix_seconds",
            "Time to answer, queue included.",
            ["signals"],
            registry=own,
            buckets=BUCKETS,
        )
        self._recent: deque[bool] = deque(maxlen=RECENT)

    def count(self, query: Capture, fix: Fix, seconds: float) -> None:
        signals = "both" if query.photos and query.scan else "photos" if query.photos else "wifi"
        self._fixes.labels(signals, fix.status).inc()
        self._seconds.labels(signals).observe(seconds)
        self._recent.append(fix.status == "unknown")
        self._unknown.set(self._recent.count(True) / len(self._recent))

    def text(self) -> bytes:
        return generate_latest(self._registry)
