"""What to serve, where, and to whom."""

from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Options:
    site: Path
    survey: Path | None = None  # switches survey mode on; the folder and the site need not exist yet
    samples: Path | None = None  # a folder of queries whose photos the page offers
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    token: str = ""  # for locating; none is asked for when this is empty
    survey_token: str = ""
    public_url: str = ""  # where visitors find the server, when that is a reverse proxy or a DNS name
    certificate: Path | None = None
    private_key: Path | None = None
    encoder: Path | None = None

    @property
    def exposed(self) -> bool:
        """Whether other machines can reach the server."""
        return bool(self.public_url) or not is_loopback(self.host)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
