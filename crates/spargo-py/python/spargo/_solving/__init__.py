"""The parts of the solvers: reports, operators, preconditioners and triangular solves."""
