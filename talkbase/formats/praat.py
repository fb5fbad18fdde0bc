"""The values in a Praat text file. Its long form is its short form with comments between the values."""

import re
from pathlib import Path

from talkbase.errors import InputError
from talkbase.formats.source import check_order, line_error, read_text, seconds

_TOKEN = re.compile(r'"(?:[^"]|"")*+"|![^\n]*|\[[^\]\n]*\]|[^\s=]+')
_VALUE = re.compile(r'["<]|[-+]?\.?\d')


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class Values:
    """Hands out a file's texts, numbers and <flags> in order."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._text = read_text(path)
        self._tokens = (token for token in _TOKEN.finditer(self._text) if _VALUE.match(token[0]))
        self._position = 0

    def error(self, cause: object) -> InputError:
        """An error at the line of the latest value."""
        return line_error(self._path, self._text.count("\n", 0, self._position) + 1, cause)

    def take(self, expected: str) -> str:
        token = next(self._tokens, None)
        if token is None:
            raise self.error(f"the file ends where {expected} should follow")
        self._position = token.start()
        return token[0]

    def text(self, expected: str = "a quoted text") -> str:
        value = self.take(expected)
        if len(value) < 2 or not value[0] == value[-1] == '"':
            raise self.error(f"expected {expected}, found {value[:40]!r}")
        return value[1:-1].replace('""', '"')

    def count(self) -> int:
        value = self.take("a count")
        if not re.fullmatch(r"\d{1,9}", value):
            raise self.error(f"expected a count, found {value[:40]!r}")
        return int(value)

    def span(self) -> tuple[float, float]:
        try:
            start, end = seconds(self.take("xmin"), "start"), seconds(self.take("xmax"), "end")
            check_order(start, end)
        except ValueError as error:
            raise self.error(error) from None
        return start, end

    def finish(self) -> None:
        if token := next(self._tokens, None):
            self._position = token.start()
            raise self.error("the file holds more than its sizes announce")
