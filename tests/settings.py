"""The product's settings, in a throwaway data folder. DATABASE_URL still selects PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["HOLISTIC_HOME"] = _home = tempfile.mkdtemp(prefix="holistic-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from holistic.settings import *  # noqa: E402, F403
from holistic.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test client would index every static file.
WHITENOISE_AUTOREFRESH = True

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads lock it as they would in production.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
