"""The fixture `palomino`: one server for all tests, reset before each. Copy it to your project."""

import json
import os
import secrets
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

SEED = Path(__file__).with_name("shop.toml")


@dataclass
class Palomino:
    url: str
    password: str

    def control(self, method: str, call: str, **body: object) -> Any:
        """Makes a call of the control API, in a new session since tests may end sessions."""
        sid = self._send("POST", "login", {"user": "admin", "password": self.password})["sid"]
        return self._send(method, f"{call}{'&' if '?' in call else '?'}sid={sid}", body)

    def _send(self, method: str, call: str, body: dict[str, object]) -> Any:
        request = Request(f"{self.url}/_control/{call}", json.dumps(body).encode(), method=method)
        try:
            with urlopen(request, timeout=60) as reply:
                return json.load(reply)
        except HTTPError as refusal:
            raise RuntimeError(json.load(refusal)["error"]) from None


@pytest.fixture(scope="session")
def palomino_server() -> Iterator[Palomino]:
    password = secrets.token_hex(16)
    command = ["palomino", "serve", "--port", "0", "--strict", "--seed", str(SEED)]
    environment = os.environ | {"PALO_ADMIN_PASSWORD": password}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            # The server prints its URL once it is seeded and listening.
            url = next((line for line in server.stdout or () if line.startswith("http://")), None)
            assert url, "palomino did not start"
            yield Palomino(url.strip(), password)
        finally:
            server.terminate()


@pytest.fixture
def palomino(palomino_server: Palomino) -> Palomino:
    palomino_server.control("POST", "reset")
    return palomino_server
