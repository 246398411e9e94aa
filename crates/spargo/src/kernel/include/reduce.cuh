// Sums in double precision and in a fixed order.

// Any value, in double precision. A real one's imaginary part costs nothing.
struct Wide {
    double re, im;
};

DEVICE Wide widened(Real a, double scale = 1) { return {a * scale, 0}; }
DEVICE Wide widened(Complex a, double scale = 1) { return {a.re * scale, a.im * scale}; }
DEVICE Value narrowed(Wide a) {
    const Array<Real, 2> parts = {(Real)a.re, (Real)a.im};
    return bit_cast<Array<Value, COMPLEX ? 1 : 2>>(parts)[0];
}

DEVICE Wide operator+(Wide a, Wide b) { return {a.re + b.re, a.im + b.im}; }
DEVICE Wide operator-(Wide a) { return {-a.re, -a.im}; }
DEVICE Wide operator*(Wide a, Wide b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
DEVICE Wide operator/(Wide a, double b) { return {a.re / b, a.im / b}; }
DEVICE double l1_norm(Wide a) { return fabs(a.re) + fabs(a.im); }
DEVICE bool is_zero(Wide a) { return a.re == 0 && a.im == 0; }
DEVICE bool is_finite(Wide a) { return a.re - a.re == a.im - a.im; }

// As `quotient` in reduce.rs.
DEVICE Wide quotient(Wide a, Wide b) {
    const double size = l1_norm(b);
    const Wide unit = b / size;
    return a / size * Wide{unit.re, -unit.im} / (unit.re * unit.re + unit.im * unit.im);
}

// conj(scale * u) * (scale * v)
DEVICE Wide inner(double scale, Value u, Value v) {
    const Wide a = widened(u, scale), b = widened(v, scale);
    return COMPLEX ? Wide{a.re * b.re + a.im * b.im, a.re * b.im - a.im * b.re} : Wide{a.re * b.re, 0};
}

struct Sums {
    Wide first, second;
};

DEVICE Sums operator+(Sums a, Sums b) { return {a.first + b.first, a.second + b.second}; }

// The sum of all threads' own, for thread 0.
template <class Item> DEVICE Item block_sum(Item own) {
    typedef Array<Item, BLOCK / WARP> Totals;
    SHARED(Totals, totals);
    own = warp_sum(own);
    if (lane_id() == 0) totals[threadIdx.x / WARP] = own;
    sync_block();
    if (threadIdx.x == 0)
        for (int warp = 1; warp < BLOCK / WARP; warp++) own = own + totals[warp];
    return own;
}

template <class Visit> DEVICE void sweep(i64 len, Visit visit) {
    for (i64 i = thread_in_grid(); i < len; i += threads_in_grid()) visit(i);
}
