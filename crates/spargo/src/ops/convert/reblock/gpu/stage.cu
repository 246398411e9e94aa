// From CSR, the merge knows where each value goes. A team lays out a few blocks at a time in shared
// memory, so each place of the result is written once, by neighbouring lanes.

// The entries that a lane loads at once.
constexpr int BATCH = DEPTH / 2;
// Each thread has a column of DEPTH places. An odd row spreads a block's rows over the banks.
constexpr int ROW = BLOCK + 1;
// With larger blocks, what is written pushes prefetched values out of the cache before their turn.
constexpr u32 SMALL_AREA = 32;

struct Staging : Counting {
    static constexpr bool WRITES = true;
    static constexpr int SHARE = 6;

    Value* own;  // this thread's column, all zeros between two windows

    DEVICE void expect(const Args& args, Length entry) const {
        Counting::expect(args, entry);
        if (args.to.area.value <= SMALL_AREA) prefetch((const Value*)args.values + entry);
    }

    DEVICE void visit(const Args& args, Team team, Window window) const {
        const Blocks& to = args.to;
        window.write_columns(to, team);
        const int count = count_bits(window.blocks), room = team.size * DEPTH / to.area;
        for (int done = 0; ballot(done < count); done += room) {
            const int blocks = larger(0, smaller(count - done, room));
            window.from = lay_out(args, team, window, done, blocks);
            sync_warp();
            flush(team, (Value*)args.to_values + to.position(window.position + done, 0, 0), blocks * to.area.value);
            sync_warp();
        }
    }

    // Stages this lane's entries of so many blocks from the window's `first`, and gives its next entry.
    DEVICE Length lay_out(const Args& args, Team team, Window window, int first, u32 blocks) const {
        const Blocks &a = args.a, &to = args.to;
        const Line left = window.first * to.width.value;
        Length at = window.from;
#pragma unroll 1
        while (at < window.to) {
            Value values[BATCH];
            u32 columns[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                const Length entry = smaller(at + k * team.sharers, window.to - team.sharers);
                values[k] = load_cached((const Value*)args.values + entry), columns[k] = a.column_at(entry) - left;
            }
#pragma unroll
            for (int k = 0; k < BATCH; k++, at += team.sharers) {
                const u32 block = window.rank(columns[k] / to.width) - first;
                const bool is_unsorted = (i32)columns[k] < 0;
                if (at == window.to || block >= blocks || is_unsorted) return at;
                const u32 place = block * to.area.value + team.list() * to.row_stride + columns[k] % to.width * to.column_stride;
                (own - team.member())[(place >> lowest_bit(team.size)) * ROW + (place & (team.size - 1))] = values[k];
            }
        }
        return at;
    }

    DEVICE void flush(Team team, Value* to, int places) const {
        Value* from = own;
#pragma unroll 1
        for (int place = team.member(); place < places; place += team.size, from += ROW) {
            store_streamed(to + place, *from);
            *from = Value{};
        }
    }
};

KERNEL(write_blocks, BLOCK) {
    typedef Array<Value, DEPTH * ROW> Stage;
    SHARED(Stage, stage);
    for (int row = 0; row < DEPTH; row++) stage[row * ROW + threadIdx.x] = Value{};
    sync_warp();
    merge_rows(args, Staging{{}, &stage[threadIdx.x]});
}
