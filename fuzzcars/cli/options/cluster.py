"""--cluster"""

import functools
import re
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import click
from msgspec.structs import replace

from fuzzcars.cli.options import is_given
from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.records.fuzzing import FuzzSettings

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\w:.]+\]):\d{1,5}")


def cluster_option(function: Callable[..., Any]) -> Callable[..., Any]:
    """Gives the command `cluster: Cluster | None`. It stands below `fuzzing_options`, to change --jobs."""

    @functools.wraps(function)
    def with_cluster(cluster: str | None, fuzzing: FuzzSettings, **values: Any) -> Any:
        if cluster is None:
            return function(cluster=None, fuzzing=fuzzing, **values)
        if not _ADDRESS.fullmatch(cluster):
            raise InputError(f"{cluster!r} is no address.", "Write tcp://HOST:PORT or tls://HOST:PORT.")
        if not find_spec("distributed"):
            raise BrokenRunError("--cluster needs Dask.", "Install it: pip install distributed")
        from fuzzcars.cluster.scheduler import open_cluster

        with open_cluster(cluster) as opened:
            if not is_given("jobs"):
                fuzzing = replace(fuzzing, jobs=max(opened.threads(), 1))
            return function(cluster=opened, fuzzing=fuzzing, **values)

    help_text = "Fuzz on this Dask scheduler's workers. --jobs then defaults to all of their threads."
    return click.option("--cluster", metavar="ADDRESS", help=help_text)(with_cluster)
