"""A Dask cluster, behind the interface of a local process pool. Only this file needs the `cluster` extra."""

import importlib.metadata
import logging
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError
from distributed.scheduler import NoValidWorkerError, NoWorkerError

from fuzzcars.cluster.pools import Pool
from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.progress import Progress
from fuzzcars.report.figures import duration

_GPU = "GPU"
_SECONDS_BETWEEN_CHECKS = 2
_PATIENCE, _DEFAULT_PATIENCE = "distributed.scheduler.no-workers-timeout", "5m"
# The user's own Dask configuration wins over these. Corpora travel with the tasks, so tasks are large.
_DEFAULTS = {"comm": {"timeouts": {"connect": "10s"}}, "admin": {"large-graph-warning-threshold": "1GB"}}


class Cluster(Pool):
    """Dask runs a task again if its worker dies, and gives each future one result."""

    def __init__(self, client: Client, needs_gpu: bool = False) -> None:
        super().__init__(client.get_executor(pure=False, resources={_GPU: 1} if needs_gpu else None))
        self._client, self._needs_gpu = client, needs_gpu
        self._checked_at = time.monotonic()
        self._deserted_at: float | None = None

    def threads(self) -> int:
        """How many tasks can run at once just now."""
        info = self._client.scheduler_info(n_workers=-1)
        if self._client.status != "running":  # it then answers from a stale or empty memory
            raise CommClosedError
        workers = info["workers"].values()
        return sum(w["nthreads"] for w in workers if not self._needs_gpu or w["resources"].get(_GPU, 0) >= 1)

    def gpus(self) -> "Cluster | None":
        """The workers that were started with --resources GPU=1, if there are any."""
        gpus = Cluster(self._client, needs_gpu=True)
        return gpus if gpus.threads() else None

    def _check_workers(self, progress: Progress) -> None:
        if (now := time.monotonic()) - self._checked_at < _SECONDS_BETWEEN_CHECKS:
            return
        self._checked_at = now
        patience = parse_timedelta(dask.config.get(_PATIENCE) or _DEFAULT_PATIENCE)
        cause = f"The cluster has no {'GPU ' * self._needs_gpu}worker left."
        if self.threads():
            self._deserted_at = None
        elif self._deserted_at is None:
            self._deserted_at = now
            progress.note(f"{cause} Waiting up to {duration(patience)} for one.")
        elif now - self._deserted_at > patience:
            raise BrokenRunError(cause, "See the workers' logs. The same command continues.")


@contextmanager
def open_cluster(address: str) -> Iterator[Cluster]:
    dask.config.update_defaults({"distributed": _DEFAULTS})
    for logger in "distributed", "distributed.client":  # what they would log is raised as well
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    with _connect(address) as client:
        _check_start(client, address)
        try:
            yield Cluster(client)
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            cause = f"The scheduler at {address} went away, or cancelled the work."
            raise BrokenRunError(cause, "The same command continues.") from error
        except (KilledWorker, NoWorkerError, NoValidWorkerError) as error:
            fix = "See the workers' logs. The same command continues."
            raise BrokenRunError("The workers died, and none is left to finish a task.", fix) from error


def _connect(address: str) -> Client:
    if address.startswith("tls://") and not dask.config.get("distributed.comm.tls.ca-file"):
        fix = "Set ca-file, client.cert and client.key under distributed.comm.tls in Dask's configuration."
        raise InputError(f"{address} needs certificates.", fix)
    try:
        return Client(address, set_as_default=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise BrokenRunError(
            f"Cannot reach a Dask scheduler at {address}: {error.__cause__ or error}",
            "Check the address that `dask scheduler` prints, and that both sides use TLS or neither does.",
        ) from error


def _check_start(client: Client, address: str) -> None:
    try:
        client.wait_for_workers(1, parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))
    except TimeoutError:
        fix = f"Start some on each node: dask worker {address}"
        raise BrokenRunError(f"The scheduler at {address} has no workers.", fix) from None
    ours = importlib.metadata.version("fuzzcars")
    for worker, theirs in client.run(importlib.metadata.version, "fuzzcars", on_error="return").items():
        if theirs != ours:
            has = f"fuzzcars {theirs}" if isinstance(theirs, str) else "no fuzzcars"
            raise BrokenRunError(f"The worker {worker} has {has}.", f"Install fuzzcars {ours} on every node.")
