// The sums of a sweep. Each block leaves its own, and a second launch of one block adds those.
struct Partials {
    FIELDS(Partials)

    // Sums `term(i)` over the items.
    template <class Term> DEVICE void gather(i64 len, Term term) const {
        Sums own = {};
        sweep(len, [&](i64 i) { own = own + term(i); });
        own = block_sum(own);
        if (threadIdx.x == 0) of_block[blockIdx.x] = own;
    }

    // What an earlier launch gathered, for thread 0 of the only block.
    DEVICE Sums total() const {
        Sums own = {};
#pragma unroll 4
        for (int block = threadIdx.x; block < count; block += BLOCK) own = own + load_cached(of_block + block);
        return block_sum(own);
    }
};
