"""What `add` and the solvers ask of a matrix of `spargo.mpi`, which they must not import."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from ._protocols import Protocols


class Distributed(Protocols, ABC):
    """A matrix on several processes. It checks arguments itself, so that all raise or none does."""

    _to_scipy = "A.to_local().to_scipy()"

    @abstractmethod
    def _add(self, alpha: Any, beta: Any, other: Any) -> Any:
        """α·self + β·other."""

    @abstractmethod
    def _solve(self, b: Any, x0: Any, options: tuple[Any, ...], watcher: Any) -> Any:
        """x and a report. The options are the fields of `Settings`, but with any preconditioner."""

    @abstractmethod
    def _multigrid(self, near_null: Any, block: int | None) -> Any:
        """`amg` of the whole matrix."""

    @abstractmethod
    def _of_own_block(self, make: Callable[[Any], Any]) -> Any:
        """The preconditioner that `make` gives for each process's own rows and columns."""
