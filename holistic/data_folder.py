"""The data folder, and the secret key generated in it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def open_home() -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    home = Path(os.environ.get("HOLISTIC_HOME") or data / "holistic").expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def stored_secret(path: Path, *, entropy: int = 50) -> str:
    """The secret in this file, generated at first use and readable by its owner alone."""
    if not path.exists():
        # Linking a finished file means that two processes starting at once agree on one secret.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(entropy))
            draft.flush()
            with suppress(FileExistsError):
                path.hardlink_to(draft.name)
    return path.read_text().strip()
