"""Install floorfix as a user would, outside the checkout: from a wheel, then from a git URL."""

import os
import re
import subprocess
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin
from urllib.request import urlopen

CHECKOUT = Path(__file__).resolve().parents[1]


def try_serving(command: list[Path | str], folder: Path) -> None:
    """The page, all that it names, and the site's description must load, with no model hub."""
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    with subprocess.Popen(
        command, cwd=folder, env=offline, stdout=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            address = next(
                word for line in server.stdout for word in line.split() if word.startswith("http://")
            )
            page = urlopen(address, timeout=60).read().decode()
            named = re.findall(r'(?:src|href)="([^"#]+)"', page)
            assert any(name.endswith(".js") for name in named), page
            for name in [*named, "v1/site"]:
                assert urlopen(urljoin(address, name), timeout=60).read(), name
        finally:
            server.terminate()


def main(folder: Path) -> None:
    def run(*command: Path | str) -> None:
        subprocess.run(command, cwd=folder, check=True)

    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip, floorfix = (programs / "pip", "-qq", "--disable-pip-version-check"), programs / "floorfix"
    run(*pip, "wheel", "--no-deps", CHECKOUT)
    run(*pip, "install", "--no-compile", *folder.glob("floorfix-*.whl"))
    run(programs / "python", "-c", "import importlib.util as u; assert not u.find_spec('torch')")
    run(floorfix, "demo")
    try_serving([floorfix, "serve", "demo/office.site", "--port", "0"], folder)
    if (CHECKOUT / ".git").exists():
        run(*pip, "install", "--force-reinstall", "--no-deps", f"git+{CHECKOUT.as_uri()}")
        try_serving([floorfix, "demo", "--serve", "--port", "0"], folder)
    print("The wheel installs and works")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
