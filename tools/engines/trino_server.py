"""A throwaway Trino on 127.0.0.1, whose catalogs are local folders."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HOME = Path(sys.prefix) / "opt" / "trino-server"
PATIENCE_SECONDS = 900
# No proxy, whatever the environment names.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class QueryError(Exception):
    """Trino refused a statement."""

    def __init__(self, error: dict[str, Any], sql: str) -> None:
        self.name: str = error["errorName"]
        self.message: str = error.get("message", "")
        root = error.get("failureInfo", {})
        while "cause" in root:
            root = root["cause"]
        self.root_cause: str = root.get("message", "")
        super().__init__(f"{self.message}\n{sql}")


@dataclass(frozen=True)
class Trino:
    url: str

    def run(self, sql: str, session: Mapping[str, str] | None = None) -> list[list[object]]:
        headers = {"X-Trino-User": "engines", "X-Trino-Time-Zone": "UTC"}
        if session:
            headers["X-Trino-Session"] = ",".join(f"{name}={value}" for name, value in session.items())
        request = urllib.request.Request(f"{self.url}/v1/statement", sql.encode(), headers)
        rows: list[list[object]] = []
        while True:
            with OPENER.open(request, timeout=PATIENCE_SECONDS) as response:
                reply = json.load(response)
            if "error" in reply:
                raise QueryError(reply["error"], sql)
            rows += reply.get("data", [])
            if "nextUri" not in reply:
                return rows
            request = urllib.request.Request(reply["nextUri"], headers=headers)

    def version(self) -> str:
        return str(self.run("SELECT version()")[0][0]).removesuffix("-dirty")

    def ready(self) -> bool:
        with suppress(OSError, QueryError):
            return bool(self.run("SELECT 1 FROM system.runtime.nodes WHERE state = 'active'"))
        return False


def configure(folder: Path, port: int, catalogs: dict[str, dict[str, str]]) -> None:
    server = {
        "node.environment": "engines",
        "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1",
        "http-server.http.port": str(port),
        "discovery.uri": f"http://127.0.0.1:{port}",
        "plugin.dir": "plugin",
    }
    for name in ("etc/catalog", "plugin"):
        (folder / name).mkdir(parents=True)
    files = {"config": server} | {f"catalog/{name}": settings for name, settings in catalogs.items()}
    for name, settings in files.items():
        (folder / "etc" / f"{name}.properties").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    # Loading only the connectors in use shortens the start.
    for connector in {settings["connector.name"] for settings in catalogs.values()}:
        (folder / "plugin" / connector).symlink_to(HOME / "plugin" / connector)


@contextmanager
def start(folder: Path, catalogs: dict[str, dict[str, str]]) -> Iterator[Trino]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    configure(folder, port, catalogs)
    command = [
        *("java", "-Xmx2G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"),
        *("-Dfile.encoding=UTF-8", "-Duser.timezone=UTC", "-Dconfig=etc/config.properties"),
        *("-cp", str(HOME / "lib" / "*"), "io.trino.server.TrinoServer"),
    ]
    # The connectors hold cloud SDKs, which get no credentials and no metadata address.
    environment = {"PATH": os.environ["PATH"], "AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
    trino, log = Trino(f"http://127.0.0.1:{port}"), folder / "server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not trino.ready():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"Trino did not start:\n{log.read_text()[-4000:]}")
                time.sleep(1)
            yield trino
        finally:
            server.kill()
