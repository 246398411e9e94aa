// The twins of pivots.rs.

DEVICE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }

DEVICE Value divided(Value a, Value b) {
    const Wide above = widened(a), below = widened(b);
    return narrowed(COMPLEX ? quotient(above, below) : Wide{above.re / below.re, 0});
}

DEVICE Value one() { return narrowed({1, 0}); }

// A zero pivot has been reported, and counts as 1.
DEVICE Value usable(Value pivot) { return equals(pivot, 0) ? one() : pivot; }
