// A sum of squares at three scales, one of which neither overflows nor underflows.
struct Squares {
    double shrunk, plain, grown;

    DEVICE void add(Real part) {
        const double small = part * 0x1p-600, large = part * 0x1p600;
        shrunk += small * small, plain += (double)part * part, grown += large * large;
    }
    DEVICE void add(Complex value) { add(value.re), add(value.im); }
    DEVICE void add(Squares other) { shrunk += other.shrunk, plain += other.plain, grown += other.grown; }

    DEVICE double root() const {
        return plain > 0x1.fffffffffffffp1023 ? sqrt(shrunk) * 0x1p600 : plain < 1e-270 ? sqrt(grown) * 0x1p-600 : sqrt(plain);
    }
};

DEVICE Squares operator+(Squares a, Squares b) { return a.add(b), a; }
