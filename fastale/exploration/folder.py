"""A run's folder: the archive as it grows, and at the end the demo, the plot and the video."""

import time
import warnings
from pathlib import Path

import filelock

from fastale._base.errors import import_extra
from fastale._base.storage import files
from fastale._envs import media
from fastale.exploration.archive import Archive

ARCHIVE, DEMO, PLOT, VIDEO = FILES = ("archive.fastale", "best.demo", "progress.png", "best.gif")
SECONDS_BETWEEN_SAVES = 10.0
_MOST_TIME_SAVING = 0.02  # a large archive is saved less often


class RunFolder:
    def __init__(self, path: files.PathName) -> None:
        self.path = Path(path)
        self._next_save = 0.0
        self._lock = filelock.FileLock(self.path / ".lock", timeout=0)
        try:
            import_extra("matplotlib.figure", "media")
            self._draws = True
        except ImportError as error:
            warnings.warn(f"the run will have no plot and no video: {error}", stacklevel=3)
            self._draws = False

    def refuse_existing_run(self) -> None:
        if found := [name for name in FILES if (self.path / name).exists()]:
            raise FileExistsError(
                f"the folder {str(self.path)!r} already holds a run ({found[0]}); choose another "
                "with out=, or pass resume=True or overwrite=True (--out, --resume, --overwrite)"
            )

    def load(self) -> Archive:
        if not (self.path / ARCHIVE).exists():
            raise FileNotFoundError(f"there is no run to resume: {self.path / ARCHIVE} is missing")
        self.claim()
        return Archive.load(self.path / ARCHIVE)

    def claim(self) -> None:
        """Makes the folder, and keeps other runs out until release() or the process's end."""
        if self.path.exists() and not self.path.is_dir():
            raise NotADirectoryError(f"{self.path} is not a folder")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise FileExistsError(
                f"another run is using {self.path}; if none is, delete {self._lock.lock_file}"
            ) from None
        except NotImplementedError:
            raise OSError(f"{self.path} has no flock, which needs filelock 3.24 or later") from None
        except OSError as error:
            cause = f"cannot lock the run's folder: {error.strerror or error}"
            raise OSError(error.errno, cause, self._lock.lock_file) from None
        for name in FILES:
            files.check_writable(self.path / name)

    def release(self) -> None:
        self._lock.release(force=True)

    def start(self, archive: Archive) -> None:
        """Saves a new run's archive, and removes what an overwritten run left."""
        self.save(archive)
        for name in (DEMO, PLOT, VIDEO):
            (self.path / name).unlink(missing_ok=True)

    def save(self, archive: Archive) -> None:
        began = time.monotonic()
        archive.save(self.path / ARCHIVE)
        now = time.monotonic()
        self._next_save = now + max(SECONDS_BETWEEN_SAVES, (now - began) / _MOST_TIME_SAVING)

    def save_if_due(self, archive: Archive) -> None:
        if time.monotonic() >= self._next_save:
            self.save(archive)

    def finish(self, archive: Archive) -> None:
        self.save(archive)
        demo = archive.best_demo()
        demo.save(self.path / DEMO)
        if self._draws:
            self._plot(archive)
            media.write_demo_video(self.path / VIDEO, demo)

    def _plot(self, archive: Archive) -> None:
        steps, cells, scores = zip((0, 1, 0.0), *archive.history, strict=True)
        figure = import_extra("matplotlib.figure", "media").Figure((7, 5), layout="constrained")
        above, below = figure.subplots(2, sharex=True)
        above.plot(steps, cells)
        above.set(ylabel="cells", title=f"{archive.settings.game}, seed {archive.settings.seed}")
        below.step(steps, scores, where="post", color="C1")
        below.set(ylabel="best score", xlabel="steps")
        below.xaxis.set_major_formatter("{x:,.0f}")
        with files.atomic_write(self.path / PLOT) as file:
            figure.savefig(file, format="png", dpi=100)
