"""Spread the searches' work over a Dask cluster."""

import hashlib
import io
import pickle
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import cloudpickle
import numpy as np
from distributed import Client, WorkerPlugin, get_worker
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from locutor.device.errors import LocutorError
from locutor.trainer.run import Task, Workers

SHARED_BYTES = 1 << 16  # larger arrays stay on the workers; smaller ones travel with each task
CONNECT_SECONDS = 10


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """Workers for a `Run`, behind the Dask scheduler at `address`."""
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LocutorError(f"{address}: no Dask scheduler answers there ({error})") from error
    with client:
        cluster = _Cluster(client)
        try:
            yield cluster.map
        finally:
            cluster.clear()


class _Resident(WorkerPlugin):
    """An array on every worker. Unlike scattered data, it also reaches a worker that joins or restarts."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array


class _Cluster:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.prefix = f"locutor-{uuid.uuid4().hex}"  # other trainings may share the cluster
        self.resident: set[str] = set()
        self.task: Task | None = None
        self.packed = b""

    def map(self, task: Task, items: Iterable[NDArray[Any]]) -> list[ArrayLike]:
        if task is not self.task:
            self.task, self.packed = task, self._pack(task)
        futures = [self.client.submit(_work, self.packed, item, pure=False) for item in items]
        return list(self.client.gather(futures))

    def clear(self) -> None:
        if self.client.status == "running":
            for name in self.resident:
                self.client.unregister_worker_plugin(name)

    def _pack(self, task: Task) -> bytes:
        packed = io.BytesIO()
        pickler = cloudpickle.Pickler(packed)
        pickler.persistent_id = self._share
        pickler.dump(task)
        return packed.getvalue()

    def _share(self, value: object) -> str | None:
        """Send a large array to the workers unless they have it, and return its name there."""
        if not isinstance(value, np.ndarray) or value.nbytes < SHARED_BYTES:
            return None
        digest = hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
        name = f"{self.prefix}-{value.dtype}-{value.shape}-{digest}"
        if name not in self.resident:
            self.client.register_plugin(_Resident(value), name=name)
            self.resident.add(name)
        return name


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, name: str) -> NDArray[Any]:
        resident = get_worker().plugins[name]
        assert isinstance(resident, _Resident)
        return resident.array


def _work(packed: bytes, item: NDArray[Any]) -> ArrayLike:
    threadpool_limits(1)  # as in a local run: BLAS rounds differently on several threads
    task: Task = _Unpickler(io.BytesIO(packed)).load()
    return task(item)
