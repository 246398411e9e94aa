// Y = alpha * A * X + beta * Y, with X and Y by rows.
//
// An item is one column of a block, which for CSR is an entry, and it scales one row of X. The
// items and the ends of the block rows make one merge path, which is cut into tiles. A job is one
// tile, for one strip of STRIP rows of the blocks and one slab of columns. A team has a lane for
// each pack of a slab, so it reads a row of X together.

constexpr bool BLOCKED = STRIP > 1;

// A lane's share of a strip of Y.
struct Sums {
    Terms rows[STRIP];

    DEVICE void operator+=(const Sums& other) {
#pragma unroll
        for (int k = 0; k < STRIP * PACK; k++) at(k) = at(k) + other.rows[k / PACK].at[k % PACK];
    }
    DEVICE Value& at(int k) { return rows[k / PACK].at[k % PACK]; }
};

// Where a tile starts. If that is inside a row, the `carries` tiles before it hold the rest.
struct Cut {
    i64 row, item, carries;
};

struct Shape { FIELDS(Shape) };

struct Args {
    FIELDS(Args)

    DEVICE i64 first_item(i64 row) const { return (i64)a.start_of(row) * (BLOCKED ? a.width.value : 1); }
    DEVICE int lanes() const { return 1 << shape.lane_bits; }
    DEVICE int lane_in_team() const { return threadIdx.x & (lanes() - 1); }
    DEVICE Sums& carry(u32 job) const { return carries[((i64)job << shape.lane_bits) + lane_in_team()]; }
};

// A lane's part in a job. Strips change fastest, since they read the same rows of X, and slabs slowest.
struct Job {
    u32 tile, first_row;
    bool has_columns;
    u8 *x, *y;  // its pack in row 0

    DEVICE Job(const Args& args, u32 number) {
        const u32 strips = BLOCKED ? args.shape.strips : 1, rest = number / strips;
        const i64 pack = ((i64)(rest / args.shape.tiles) << args.shape.lane_bits) + args.lane_in_team();
        tile = rest % args.shape.tiles, first_row = number % strips * STRIP;
        has_columns = pack * PACK < args.columns;
        x = args.x + pack * sizeof(Pack), y = args.y + pack * sizeof(Pack);
    }

    // y = alpha * sums + beta * y, in this strip of a block row.
    DEVICE void store(const Args& args, Line block_row, Value alpha, const Sums& sums, Value beta) const {
        alpha = factor_for(alpha, [&] { return args.a.start_of(block_row) == args.a.start_of(block_row + 1); });
#pragma unroll
        for (int i = 0; i < STRIP; i++) {
            const Line row = BLOCKED ? block_row * args.a.height.value + first_row + i : block_row;
            if (BLOCKED && (first_row + i >= args.a.height.value || row >= (Line)args.a.rows)) break;
            Pack* const to = (Pack*)(y + (u64)row * (Stride)args.y_stride);
            Pack old = {}, result;
            if (!equals(beta, 0)) old = *to;
#pragma unroll
            for (int k = 0; k < PACK; k++) result.put(k, alpha * sums.rows[i].at[k] + beta * old[k]);
            *to = result;
        }
    }
};
