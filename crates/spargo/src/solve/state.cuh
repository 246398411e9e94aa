// The twin of state.rs.

enum Pass : u32 { INVERT, RESTART, PROJECT, CG_DESCEND, CG_TURN, BI_HALVE, BI_SMOOTH, BI_DESCEND, BI_TURN };
enum Halt : u32 { NONE, SMALL_RESIDUAL, NOT_FINITE, INDEFINITE, BREAKDOWN };

DEVICE Wide operator*(Wide a, Wide b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
DEVICE Wide operator/(Wide a, double b) { return {a.re / b, a.im / b}; }
DEVICE Wide operator-(Wide a) { return {-a.re, -a.im}; }
DEVICE bool is_zero(Wide a) { return a.re == 0 && a.im == 0; }
DEVICE bool is_finite(Wide a) { return a.re - a.re == a.im - a.im; }

DEVICE Wide quotient(Wide a, Wide b) {
    const double size = fabs(b.re) + fabs(b.im);
    const Wide unit = b / size;
    return a / size * Wide{unit.re, -unit.im} / (unit.re * unit.re + unit.im * unit.im);
}

struct State {
    Wide rho, alpha, omega, beta;
    double scale, residual, target;
    u64 iterations;
    Halt halt;
    u32 is_cg;

    DEVICE void absorb(Pass pass, Sums sums) {
        const Wide first = sums.first, second = sums.second;
        if (pass == PROJECT) alpha = {};
        if (halt) return;
        iterations += pass == CG_DESCEND || pass == BI_DESCEND;
        if (!is_finite(first + second)) {
            halt = NOT_FINITE;
        } else if (pass == PROJECT) {
            const Wide step = quotient(rho, first);
            halt = is_cg && first.re <= 0 ? INDEFINITE : is_finite(step) ? NONE : BREAKDOWN;
            if (!halt) alpha = step;
        } else if (pass == BI_SMOOTH) {
            omega = first.re > 0 ? second / first.re : Wide{};
        } else {
            beta = quotient(second, rho) * (is_cg ? Wide{1, 0} : quotient(alpha, omega));
            rho = second, residual = sqrt(first.re);
            if (residual <= target) halt = SMALL_RESIDUAL;
            else if (is_cg && second.re <= 0) halt = INDEFINITE;
            else if (is_zero(second) || !is_finite(beta)) halt = BREAKDOWN;
        }
    }
};
