"""The product's settings, with a throwaway data folder and the embedded database and broker."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="lmde-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(LMDE_DATA_DIR=_folder, DATABASE_URL="", REDIS_URL="")
# As in the workers, so that results computed here can be compared with theirs to the last digit.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

from webapp.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
