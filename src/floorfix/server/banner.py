"""The addresses and QR codes that `serve` prints."""

import io
import socket
import sys
from ipaddress import ip_address
from urllib.parse import quote

import psutil
import segno

from floorfix.server.options import Options

EVERYWHERE = ("0.0.0.0", "::", "")
UNROUTED = ("127.", "169.254.")
VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "wg", "tailscale")


def banner(options: Options) -> str:
    base = options.public_url.rstrip("/") or _own_address(options)
    # A browser does not send what follows the #, so the token stays out of proxies' logs.
    links = {"Visitors": f"{base}/#token={quote(options.token)}" if options.token else f"{base}/"}
    if options.survey:
        links["Surveyors only"] = f"{base}/survey.html#token={quote(options.survey_token)}"
    lines = [f"{_qr_code(link)}{who}: {link}" for who, link in links.items()]
    lines.append(f"API: {base}/docs")
    if not options.exposed:
        lines.append("Only this computer can connect. To let phones in, add --host 0.0.0.0")
    elif base.startswith("http:"):
        lines.append("Without HTTPS, others on this network can read the tokens and photos.")
    return "\n".join(lines)


def _own_address(options: Options) -> str:
    host = _network_address() if options.host in EVERYWHERE else options.host
    host = f"[{host}]" if ":" in host else host
    return f"{'https' if options.certificate else 'http'}://{host}:{options.port}"


def _network_address() -> str:
    """Return the address that a phone is likeliest to reach: not that of a container's bridge or a VPN."""
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.lower().startswith(VIRTUAL), not ip_address(each.address).is_private, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in running and each.family == socket.AF_INET and not each.address.startswith(UNROUTED)
    ]
    return min(found)[-1] if found else socket.gethostname()


def _qr_code(link: str) -> str:
    drawing = io.StringIO()
    segno.make_qr(link).terminal(drawing, border=2, compact=str(sys.stdout.encoding).lower() == "utf-8")
    return drawing.getvalue()
