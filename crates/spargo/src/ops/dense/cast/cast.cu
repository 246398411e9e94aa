// Copies a strided array of From to one of To, scaled and conjugated on request.

struct Half { u16 bits; };
struct BrainHalf { u16 bits; };
struct Complex64 { float re, im; };
struct Complex128 { double re, im; };

struct Args { FIELDS(Args) };

template <class Real> DEVICE Complex128 widen(Real value) { return {(double)value, 0}; }
DEVICE Complex128 widen(Complex64 value) { return {value.re, value.im}; }
DEVICE Complex128 widen(Complex128 value) { return value; }
DEVICE Complex128 widen(BrainHalf value) { return {bit_cast<float>((u32)value.bits << 16), 0}; }

// The run-time compilers have no common header for half precision.
DEVICE Complex128 widen(Half value) {
    const int exponent = value.bits >> 10 & 31, fraction = value.bits & 1023;
    const double size = exponent == 31 ? bit_cast<double>(0x7ffLL << 52 | (i64)fraction << 42)
                        : exponent     ? (1024 + fraction) * 0x1p-25 * (1 << exponent)
                                       : fraction * 0x1p-24;
    return {value.bits >> 15 ? -size : size, 0};
}

template <class Real> DEVICE void store(Real* to, Complex128 value) { *to = (Real)value.re; }
DEVICE void store(Complex64* to, Complex128 value) { *to = {(float)value.re, (float)value.im}; }
DEVICE void store(Complex128* to, Complex128 value) { *to = value; }

// A real factor leaves the other part alone, so an infinity in one does not make the other NaN.
DEVICE Complex128 times(Complex128 a, Complex128 b) {
    if (a.im == 0) return {a.re * b.re, a.re * b.im};
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class A, class B> DEVICE void cast_one(A* to, const B* from, const Args& args) {
    if constexpr (ASSIGNS && sizeof(A) < sizeof(B)) {
        *to = (A)*from == *from ? (A)*from : -1;
    } else if constexpr (ASSIGNS) {
        *to = *from;
    } else {
        Complex128 value = widen(*from);
        if (args.conjugate) value.im = -value.im;
        store(to, times(args.factor, value));
    }
}

KERNEL(cast, BLOCK) {
    const i64 len = args.shape[0] * args.shape[1] * args.shape[2];
    for (i64 at = thread_in_grid(); at < len; at += threads_in_grid()) {
        i64 from = 0, to = 0, rest = at;
        for (int axis = 2; axis >= 0; axis--) {
            // Division is slow, and a vector needs none.
            const i64 carry = rest < args.shape[axis] ? 0 : rest / args.shape[axis];
            const i64 index = rest - carry * args.shape[axis];
            from += index * args.from_strides[axis];
            to += index * args.to_strides[axis];
            rest = carry;
        }
        cast_one((To*)(args.to + to), (const From*)(args.from + from), args);
    }
}
