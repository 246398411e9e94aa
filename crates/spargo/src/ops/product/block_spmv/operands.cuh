// y = alpha * op(A) * x + beta * y, for blocks of HEIGHT by WIDTH.

struct Args { FIELDS(Args) };

constexpr i64 AREA = HEIGHT * WIDTH;
constexpr int ROW_STRIDE = ROW_MAJOR ? WIDTH : 1, COLUMN_STRIDE = ROW_MAJOR ? 1 : HEIGHT;

