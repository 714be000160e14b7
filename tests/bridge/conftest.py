"""A conda channel on localhost. Its packages hold one text file each: they test the download, and are no R."""

import base64
import hashlib
import io
import json
import os
import shutil
import ssl
import tarfile
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from rattler import Subdir

from pcaparity.bridge.private import cache_folder

PACKAGES = [
    *(("r-base", version, []) for version in ("3.5.1", "3.6.3", "4.9.0", "4.9.1", "4.10.0")),
    ("rpy2", "3.1.0", ["r-base >=3.5,<3.7.0a0"]),
    ("rpy2", "3.9.0", ["r-base >=4.9,<4.10.0a0"]),
    ("numpy", "2.0", []),
]


def package(index):
    note = f"{index['name']}.txt"
    members = {"info/index.json": json.dumps(index), "info/files": note, note: index["version"]}
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:bz2") as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return archive.getvalue()


@pytest.fixture(scope="session")
def channel_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("channels") / "conda-forge"
    for subdir, packages in ((str(Subdir.current()), PACKAGES), ("noarch", [])):
        (folder / subdir).mkdir(parents=True)
        records = {}
        for name, version, depends in packages:
            index = dict(name=name, version=version, depends=depends, build="0", build_number=0, subdir=subdir)  # noqa: C408
            content, file = package(index), f"{name}-{version}-0.tar.bz2"
            (folder / subdir / file).write_bytes(content)
            records[file] = {**index, "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        (folder / subdir / "repodata.json").write_text(json.dumps({"info": {"subdir": subdir}, "packages": records}))
    return folder


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        if server.stalls and self.path.endswith(".tar.bz2"):
            server.closing.wait()
            return
        file = server.folder.joinpath(*urlsplit(self.path).path.split("/")[-2:])
        login = server.login and f"Basic {base64.b64encode(server.login.encode()).decode()}"
        status = 401 if login != self.headers["Authorization"] else 200 if file.is_file() else 404
        content = file.read_bytes() if status == 200 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content * (self.command == "GET"))

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(channel_folder):
    """Start a server, which has the channel under every path and so also answers as a proxy."""

    def start(certificate=None):
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if certificate:
            certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.address = f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}"
        server.folder, server.asked, server.login, server.stalls = channel_folder, [], None, False
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        stack.callback(server.closing.set)
        return server

    with ExitStack() as stack:
        yield start


@pytest.fixture
def mirror(serve):
    return serve()


@pytest.fixture
def condarc(tmp_path, monkeypatch):
    """Write a file of settings in an empty home folder. None of the user's own settings count."""
    monkeypatch.setenv("PCAPARITY_CACHE", str(cache_folder()))
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE")) or name.startswith(("CONDA", "MAMBA", "PIXI", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("PCAPARITY_OFFLINE", raising=False)
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))

    def write(text, name=".condarc"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, encoding="utf-8")
        return home / name

    return write


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setenv("PCAPARITY_CACHE", str(folder))
    monkeypatch.delenv("PCAPARITY_OFFLINE", raising=False)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)
