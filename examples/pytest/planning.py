"""The code under test: a little planning on top of Palo."""

import csv
import hashlib
import io
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

INVALID_SESSION = 1015


class PaloError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


class Plan:
    """The cube Plan of the database Shop."""

    def __init__(self, url: str, user: str, password: str) -> None:
        self._url = url
        self._login = {"user": user, "password": hashlib.md5(password.encode()).hexdigest()}
        self._log_in()

    def get(self, region: str) -> float:
        return float(self._cell("/cell/value", name_path=region)[2] or 0)

    def set(self, region: str, value: float) -> None:
        self._cell("/cell/replace", name_path=region, value=value)

    def add(self, region: str, value: float) -> None:
        self._cell("/cell/replace", name_path=region, value=value, add=1)

    def _log_in(self) -> None:
        self._sid = self._call("/server/login", **self._login)[0]

    def _cell(self, path: str, **params: object) -> list[str]:
        params |= {"name_database": "Shop", "name_cube": "Plan"}
        try:
            return self._call(path, sid=self._sid, **params)
        except PaloError as error:
            if error.code != INVALID_SESSION:
                raise
        self._log_in()
        return self._call(path, sid=self._sid, **params)

    def _call(self, path: str, **params: object) -> list[str]:
        try:
            with urlopen(f"{self._url}{path}?{urlencode(params)}", timeout=60) as reply:
                return _first_row(reply.read())
        except HTTPError as refusal:
            code, _, message, *_ = _first_row(refusal.read())
            raise PaloError(int(code), message) from None


def _first_row(body: bytes) -> list[str]:
    return next(csv.reader(io.StringIO(body.decode()), delimiter=";"))
