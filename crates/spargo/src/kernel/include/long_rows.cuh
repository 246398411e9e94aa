// Where a few lanes take each row, a long one would hold up the whole launch. So they skip it, and
// the launch's first blocks, its helpers, look for such rows and take each with all their threads.

// Has this block `visit` its share of the rows that are long. Neighbours go to different helpers,
// since long rows often come together.
template <class IsLong, class Visit> DEVICE void for_long_rows(i64 rows, u32 helpers, IsLong is_long, Visit visit) {
    typedef Array<Mask, BLOCK / WARP> Masks;
    SHARED(Masks, found);
    for (i64 first = blockIdx.x; first < rows; first += (i64)helpers * BLOCK) {
        const i64 row = first + (i64)helpers * threadIdx.x;
        const Mask own = ballot(row < rows && is_long(row));
        if (lane_id() == 0) found[threadIdx.x / WARP] = own;
        sync_block();
#pragma unroll 1
        for (int warp = 0; warp < BLOCK / WARP; warp++) {
            for (Mask waiting = found[warp]; waiting; waiting &= waiting - 1) {
                visit(first + (i64)helpers * (warp * WARP + lowest_bit(waiting)));
                sync_block();
            }
        }
        sync_block();
    }
}
