// The twins of the functions in functions.rs, which says what they mean.

struct Args { FIELDS(Args) };

enum class Unary { Abs, Sign, Imag, Sqrt, Rint, Floor, Ceil, Trunc, Expm1, Log1p, Sin, Tan, Arcsin, Arctan, Sinh, Tanh, Arcsinh, Arctanh };
enum class Binary { Multiply, Divide, Power, Maximum, Minimum, Fmax, Fmin, Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };

constexpr double MOST_FACTORS = 100;

DEVICE double of_real(Unary function, double x) {
    switch (function) {
        case Unary::Abs: return fabs(x);
        case Unary::Sign: return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? 0 : x;
        case Unary::Imag: return 0;
        case Unary::Sqrt: return sqrt(x);
        case Unary::Rint: return rint(x);
        case Unary::Floor: return floor(x);
        case Unary::Ceil: return ceil(x);
        case Unary::Trunc: return trunc(x);
        case Unary::Expm1: return expm1(x);
        case Unary::Log1p: return log1p(x);
        case Unary::Sin: return sin(x);
        case Unary::Tan: return tan(x);
        case Unary::Arcsin: return asin(x);
        case Unary::Arctan: return atan(x);
        case Unary::Sinh: return sinh(x);
        case Unary::Tanh: return tanh(x);
        case Unary::Arcsinh: return asinh(x);
        default: return atanh(x);
    }
}

DEVICE Wide of_complex(Unary function, Wide z) {
    if (function == Unary::Imag) return {z.im, 0};
    if (function == Unary::Rint) return {rint(z.re), rint(z.im)};
    const double norm = hypot(z.re, z.im);
    if (function == Unary::Abs || is_zero(z)) return {norm, 0};
    if (function == Unary::Sign) return z / norm;
    const double large = sqrt(0.5 * norm + 0.5 * fabs(z.re)), small = 0.5 * fabs(z.im) / large;
    return {z.re < 0 ? small : large, copysign(z.re < 0 ? large : small, z.im)};
}

DEVICE Wide divided(Wide a, Wide b) {
    if (b.im == 0) return a / b.re;
    if (fabs(b.re) < fabs(b.im)) a = {a.im, -a.re}, b = {b.im, -b.re};
    const double ratio = b.im / b.re;
    return Wide{a.re + a.im * ratio, a.im - a.re * ratio} / (b.re + b.im * ratio);
}

DEVICE Wide complex_power(Wide a, Wide b) {
    if (b.im == 0 && b.re == trunc(b.re) && fabs(b.re) <= MOST_FACTORS) {
        Wide product = {1, 0};
        for (u32 left = fabs(b.re); left; left /= 2, a = a * a)
            if (left % 2) product = product * a;
        return b.re < 0 ? divided({1, 0}, product) : product;
    }
    if (is_zero(a) && b.re > 0) return a;
    const Wide exponent = b * Wide{log(hypot(a.re, a.im)), atan2(a.im, a.re)};
    const double size = exp(exponent.re);
    return {size * cos(exponent.im), size * sin(exponent.im)};
}

DEVICE bool is_nan(Wide a) { return a.re != a.re || a.im != a.im; }

DEVICE Wide of_pair(Binary function, Wide a, Wide b) {
    const bool is_ordered = !is_nan(a) && !is_nan(b), is_equal = a.re == b.re && a.im == b.im;
    const bool is_less = is_ordered && (a.re < b.re || (a.re == b.re && a.im < b.im));
    const bool is_greater = is_ordered && !is_less && !is_equal;
    const auto truth = [](bool holds) { return Wide{holds ? 1.0 : 0.0, 0}; };
    switch (function) {
        case Binary::Multiply: return COMPLEX ? a * b : Wide{a.re * b.re, 0};
        case Binary::Divide: return COMPLEX ? divided(a, b) : Wide{a.re / b.re, 0};
        case Binary::Power: return COMPLEX ? complex_power(a, b) : Wide{b.re == 2 ? a.re * a.re : pow(a.re, b.re), 0};
        case Binary::Maximum: return is_nan(a) || is_greater ? a : b;
        case Binary::Minimum: return is_nan(a) || is_less ? a : b;
        case Binary::Fmax: return is_nan(b) || is_greater ? a : b;
        case Binary::Fmin: return is_nan(b) || is_less ? a : b;
        case Binary::Equal: return truth(is_equal);
        case Binary::NotEqual: return truth(!is_equal);
        case Binary::Less: return truth(is_less);
        case Binary::LessEqual: return truth(is_less || is_equal);
        case Binary::Greater: return truth(is_greater);
        default: return truth(is_greater || is_equal);
    }
}

KERNEL(unary, BLOCK) {
    const Unary function = (Unary)args.function;
    sweep(args.len, [&](i64 i) {
        const Wide item = widened(load_streamed(args.items + i));
        args.results[i] = narrowed(COMPLEX ? of_complex(function, item) : Wide{of_real(function, item.re), 0});
    });
}

KERNEL(binary, BLOCK) {
    sweep(args.len, [&](i64 i) {
        const Value item = load_streamed(args.items + i), other = args.others ? load_streamed(args.others + i) : args.number.get();
        args.results[i] = narrowed(of_pair((Binary)args.function, widened(item), widened(other)));
    });
}
