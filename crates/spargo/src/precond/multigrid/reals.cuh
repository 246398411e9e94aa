// Values beside real numbers.

DEVICE Value times(double real, Value value) { return narrowed(widened(value, real)); }
DEVICE Value real_value(double real) { return narrowed({real, 0}); }
DEVICE double square(Value value) { return inner(1, value, value).re; }
