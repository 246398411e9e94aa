"""How a solve ended."""

import functools
import math
import operator
from dataclasses import dataclass, field, replace
from typing import Literal

Outcome = Literal[
    "converged",
    "maxiter",
    "stagnated",
    "diverged",
    "not_symmetric",
    "indefinite",
    "indefinite_preconditioner",
    "breakdown",
    "not_finite",
    "zero_diagonal",
    "singular",
]


@functools.total_ordering
@dataclass(frozen=True, kw_only=True, eq=False)
class SolveReport:
    """What a solve achieved. ``str(report)`` says it in words.

    `residual` is ‖b − A·x‖ for the x that was returned, computed in twice double precision, and
    `relative_residual` is its share of ‖b‖. `scaled_residual` is that share after each row of A
    and b is divided by the row's largest entry. `method` and `preconditioner` name what gave x.

    With several right-hand sides, `columns` has a report for each. The other fields are then those
    of the first that failed, or else of the one with the largest relative residual.

    The report also serves as scipy's status, in comparisons, in ``int`` and in ``if``. That is 0
    if the solve converged, the number of iterations if they ran out or stagnated, and else -1.

    >>> import spargo
    >>> x, info = spargo.cg(spargo.eye_array(2), [1.0, 2.0])
    >>> info == 0, bool(info), info.converged
    (True, False, True)
    """

    outcome: Outcome
    iterations: int
    residual: float
    relative_residual: float
    # Pickles of the first release have none of the next four.
    scaled_residual: float = math.nan
    method: str = ""
    preconditioner: str = ""
    columns: tuple["SolveReport", ...] = field(default=(), repr=False)
    _message: str = field(repr=False)

    @property
    def converged(self) -> bool:
        """Whether the true residual is within the tolerance."""
        return self.outcome == "converged"

    def __index__(self) -> int:
        if self.outcome in ("maxiter", "stagnated"):
            return max(self.iterations, 1)
        return 0 if self.converged else -1

    def __bool__(self) -> bool:
        return not self.converged

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SolveReport):
            return int(self) == other
        facts = operator.attrgetter("outcome", "iterations", "residual", "relative_residual")
        return bool(facts(self) == facts(other))

    def __lt__(self, other: float) -> bool:
        return int(self) < other

    def __hash__(self) -> int:
        return hash(int(self))

    def __str__(self) -> str:
        return self._message

    def __format__(self, specification: str) -> str:
        is_number = specification.endswith(("d", "n"))
        return format(int(self) if is_number else str(self), specification)


def of_columns(reports: list[SolveReport]) -> SolveReport:
    """One report for the solves of several right-hand sides, or of none."""
    if not reports:
        return SolveReport(
            outcome="converged",
            iterations=0,
            residual=0.0,
            relative_residual=0.0,
            scaled_residual=0.0,
            _message="converged",
        )
    failed = (report for report in reports if not report.converged)
    worst = next(failed, max(reports, key=operator.attrgetter("relative_residual")))
    column = next(at for at, report in enumerate(reports) if report is worst)
    message = f"{worst}, in column {column}, the worst of {len(reports)}"
    return replace(worst, columns=tuple(reports), _message=message)
