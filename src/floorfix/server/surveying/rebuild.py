"""Building the site from survey mode. It runs as the `build` command, so it cannot sink the server."""

import subprocess
import sys
import threading
from pathlib import Path

from floorfix.server.live_site import LiveSite
from floorfix.server.options import Options
from floorfix.server.surveying.desk import last_change


class Rebuild:
    def __init__(self, survey: Path, options: Options, live: LiveSite) -> None:
        self._survey, self._options, self._live = survey, options, live
        self._process: subprocess.Popen[str] | None = None
        self._wanted = False  # a build that reads the survey as it is now
        self._lock = threading.Lock()
        self._holds: dict[str, float] = {}  # for an edition built here, the survey's last change in it
        self.running = False
        self.problem = ""  # what the last build said, if it failed

    @property
    def built(self) -> bool:
        return self._live.edition is not None

    @property
    def stale(self) -> bool:
        edition = self._live.edition
        return not edition or last_change(self._survey) > self._holds.get(edition.version, edition.written)

    def start(self) -> None:
        """Build now, or after the build that is running."""
        with self._lock:
            self._wanted, self.problem = True, ""
            if not self.running:
                self.running = True
                threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            self._wanted = False
            if self._process:
                self._process.terminate()

    def _run(self) -> None:
        while True:
            with self._lock:
                self.running, self._wanted = self._wanted, False
                if not self.running:
                    return
                changed = last_change(self._survey)
                self._process = process = subprocess.Popen(
                    self._command(), stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
                )
            messages = process.communicate()[1]
            if not process.returncode:
                self._live.refresh()
                self.problem = self._live.problem
                if self._live.edition and not self.problem:
                    self._holds = {self._live.edition.version: changed}
            elif process.returncode > 0 and last_change(self._survey) != changed:
                self._wanted = True  # it may have read the survey in the middle of an edit
            else:
                said = messages.partition("floorfix: ")[2].strip()
                self.problem = said or f"the build stopped with code {process.returncode}"

    def _command(self) -> list[str]:
        options, edition = self._options, self._live.edition
        # -P: a folder called floorfix in the working directory must not stand in for the package.
        command = [sys.executable, "-P", "-X", "utf8", "-m", "floorfix", "build", f"--output={options.site}"]
        command += [f"--method={edition.site.method_name}"] if edition else []
        command += [f"--encoder={options.encoder}"] if options.encoder else []
        return [*command, "--", str(self._survey)]
