"""Makes sure that there is a browser: an installed one, the system's package, or Playwright's."""

import os
import shutil
import subprocess
import sys

from deepwell.errors import BrowserError
from deepwell.fetching.browser.chromium import Chromium

APT = "apt-get update -qq && apt-get install -y -qq chromium fonts-liberation"


def starts() -> bool:
    try:
        Chromium().close()
    except BrowserError as error:
        print(error, file=sys.stderr)
        return False
    return True


def installers() -> list[list[str]]:
    download = [sys.executable, "-m", "playwright", "install", "chromium"]
    if not shutil.which("apt-get"):
        return [download]
    as_root = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    return [[*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "sh", "-c", APT], download]


def main() -> None:
    if starts():
        return
    for command in installers():
        if shutil.which(command[0]):
            print(f"Installing a browser: {' '.join(command)}", file=sys.stderr)
            if subprocess.run(command, check=False).returncode == 0 and starts():
                return
    sys.exit("No browser could be installed. Install Chrome, Edge or Chromium, and try again.")


if __name__ == "__main__":
    main()
