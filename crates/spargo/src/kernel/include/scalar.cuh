// The value type and its arithmetic. The host defines Real and COMPLEX.

// Aligned as its parts are, like num-complex's and C's, so a caller's array always qualifies.
struct Complex {
    Real re, im;
};

typedef Choose<COMPLEX, Complex, Real>::Type Value;

// As `precision` in scalar.rs.
constexpr double EPSILON = sizeof(Real) == 4 ? 0x1p-23 : 0x1p-52, TINIEST = sizeof(Real) == 4 ? 0x1p-149 : 0x1p-1074;

DEVICE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
DEVICE Complex operator*(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

DEVICE Real conjugate_if(bool, Real a) { return a; }
DEVICE Complex conjugate_if(bool wanted, Complex a) { return {a.re, wanted ? -a.im : a.im}; }

DEVICE bool equals(Real a, Real real) { return a == real; }
DEVICE bool equals(Complex a, Real real) { return a.re == real && a.im == 0; }

// The factor of a row's sum. Where there are no entries, an infinite alpha must not make NaN of it.
template <class IsEmpty> DEVICE Value factor_for(Value alpha, IsEmpty is_empty) {
    return !equals(alpha * Value{}, 0) && is_empty() ? Value{} : alpha;
}

// The same bits as `magnitude` in scalar.rs. Scaling by a power of two keeps the squares in range.
DEVICE Real magnitude(Real a) { return sizeof(Real) == 4 ? (Real)fabsf(a) : (Real)fabs(a); }
DEVICE Real magnitude(Complex a) {
    const double big = larger(fabs((double)a.re), fabs((double)a.im));
    const double scale = big > 0x1p500 ? 0x1p-600 : big < 0x1p-500 ? 0x1p600 : 1;
    const double re = a.re * scale, im = a.im * scale;
    return sqrt(fma(re, re, im * im)) / scale;
}

DEVICE void atomic_add(Complex* to, Complex term) {
    atomic_add(&to->re, term.re);
    atomic_add(&to->im, term.im);
}

// beta * y, which does not read y if beta is 0.
DEVICE Value scaled(Value beta, const Value* y) { return equals(beta, 0) ? Value{} : equals(beta, 1) ? *y : beta * *y; }

// A scalar argument: at `address`, or in `bits` if that is null.
template <class Number> struct Coefficient {
    union {
        u64 bits[2];
        Number value;
    };
    const Number* address;

    DEVICE Number get() const { return address ? load_cached(address) : value; }
};
