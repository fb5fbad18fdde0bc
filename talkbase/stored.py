"""Files that Talkover stores. Each states its format's version, and every release reads every earlier one."""

from pathlib import Path

from talkbase.errors import InputError, TalkoverError


def check_version(path: Path, found: object, latest: int, error: type[TalkoverError] = InputError) -> None:
    """Refuse what a later release wrote. A version that is no number is left to the file's reader."""
    if isinstance(found, int) and found > latest:
        raise error(f"{path}: is in format {found}, and this release reads up to {latest}; upgrade Talkover")
