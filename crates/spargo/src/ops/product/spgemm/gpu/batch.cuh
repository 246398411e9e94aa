// A warp's walk over the terms of WARP lists, laid end to end so that no lane idles on a short one.

// It is made from one list for each lane. What a term must know of its list is a `Source`, whose
// `from` is the list's first position.
template <class Source> struct Batch {
    // In shared memory, for the lists that have terms.
    Source* sources;
    // Where this lane's list starts among the terms, or -1 if it is empty.
    Offset start;
    Offset terms;

    DEVICE Batch(Source own, Offset len) {
        typedef Array<Source, BLOCK> Sources;
        SHARED(Sources, of_block);
        sources = &of_block[threadIdx.x - lane_id()];
        const Offset end = warp_scan(len);
        const int list = count_bits(ballot(len > 0) & lanes_below());
        terms = from_lane(end, WARP - 1);
        start = len > 0 ? end - len : -1;
        own.from -= end - len;
        sync_warp();
        if (len > 0) sources[list] = own;
        sync_warp();
    }

    // A lane's term in a step of the walk.
    struct Term {
        bool exists;
        // Its `from` is the term's own position.
        Source source;
        // How many lists the step meets, and which of them has this term.
        int turns, turn;
    };

    // The term `first + lane_id()`. The batch has at least one.
    template <class Number> DEVICE Term term(Number first) const {
        const auto ahead = start - first;
        const Mask heads = warp_any(0 < ahead && ahead < WARP ? (Mask)1 << ahead : (Mask)0);
        const int turn = count_bits(heads & (lanes_below() << 1 | 1));
        Source source = sources[count_bits(ballot(start >= 0 && ahead <= 0)) - 1 + turn];
        const bool exists = first + lane_id() < terms;
        if (exists) source.from += first + lane_id();
        return {exists, source, count_bits(heads) + 1, turn};
    }
};
