// The twin of state.rs.

enum Halt : u64 { NONE, SMALL_RESIDUAL, LARGE_RESIDUAL, NOT_FINITE, INDEFINITE, BREAKDOWN, INDEFINITE_PRECONDITIONER };

struct Lanczos {
    double alpha, beta[2], cosine, sine, column[3], next[2], step, remaining, size;
};

struct State {
    Wide rho, alpha, beta, omega;
    double scale, residual, target, ceiling;
    u64 iterations;
    Halt halt;
    Lanczos lanczos;

    DEVICE void halt_if(bool condition, Halt cause) {
        if (condition && !halt) halt = cause;
    }

    DEVICE void monitor(double square) {
        residual = sqrt(square);
        halt_if(residual <= target, SMALL_RESIDUAL);
        halt_if(residual > ceiling, LARGE_RESIDUAL);
    }
};
