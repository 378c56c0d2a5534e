"""The page of the published run, in Chromium."""

import html
import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import pytest

HERE = Path(__file__).resolve().parent
PAGE = HERE.parents[1] / "results/paper/index.html"
FRAME = """<style>:root {{ color-scheme: light dark }}</style>
<iframe src="index.html" width="{}" height="{}"></iframe><pre id="seen"></pre>
<script>onmessage = (event) => {{ seen.textContent = event.data }}</script>"""
OFFLINE = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


@contextmanager
def served(folder):
    """The folder's address on loopback. Ubuntu's Chromium is a snap, which has its own /tmp."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def new_profile(folder):
    """In the snap's own folder, if there is a snap: it may write to few others."""
    if Path("/snap/bin/chromium").exists():
        folder = Path.home() / "snap/chromium/common"
        folder.mkdir(parents=True, exist_ok=True)
    return TemporaryDirectory(prefix="kembench-", dir=folder, ignore_cleanup_errors=True)


def visit(folder, width, height, *, dark):
    """A frame gives the page its size, as a headless window has a least width."""
    probe = (HERE / "browser_probe.js").read_text()
    (folder / "index.html").write_text(f"{PAGE.read_text()}<script>{probe}</script>")
    (folder / "frame.html").write_text(FRAME.format(width, height))
    with served(folder) as address, new_profile(folder) as profile:
        command = [
            shutil.which("chromium") or "chromium-browser",
            *("--headless", "--disable-gpu", *OFFLINE),
            # Root gets no sandbox, nor does a user whom Ubuntu denies user namespaces.
            # The browser sees only our own page.
            "--no-sandbox",
            f"--user-data-dir={profile}",
            f"--blink-settings=preferredColorScheme={int(not dark)}",
            *("--virtual-time-budget=20000", "--dump-dom", f"{address}/frame.html"),
        ]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    dom = done.stdout
    return json.loads(html.unescape(re.search(r'id="seen">(.*?)</pre>', dom)[1]))


@pytest.mark.parametrize(("width", "height", "dark"), [(1280, 720, False), (375, 667, True)])
def test_the_page_works_on_a_desk_and_on_a_phone(tmp_path, width, height, dark):
    seen = visit(tmp_path, width, height, dark=dark)
    assert not seen["sideways"]
    assert seen["deadAnchors"] == []
    assert (seen["background"] == "rgb(255, 255, 255)") != dark
    assert seen["boardBottom"] <= height or width < 800
    costs = [float(text.split()[0].replace(",", "")) for text in seen["ascending"]]
    assert len(costs) > 20
    assert costs == sorted(costs)
    assert seen["descending"][0].split()[0] == seen["ascending"][-1].split()[0]
    assert seen["filtered"] == ["ml-kem-768/plus-gmac"]
