// y = alpha * op(A) * x + beta * y, for blocks of HEIGHT by WIDTH.

struct Args {
    Blocks a;
    const Value* values;
    const Value* x;
    Value* y;
    Coefficient<Value> alpha, beta;
    i64 most_blocks;  // in a row that is not long
    u32 helpers, conjugate;
};

constexpr i64 AREA = HEIGHT * WIDTH;
constexpr int ROW_STRIDE = ROW_MAJOR ? WIDTH : 1, COLUMN_STRIDE = ROW_MAJOR ? 1 : HEIGHT;

