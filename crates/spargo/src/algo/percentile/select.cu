// Radix selection of a magnitude. Each pass counts the next digit of the magnitudes that begin
// with the bits found so far, and then picks the digit that holds the wanted rank.

typedef Choose<sizeof(Real) == 4, u32, u64>::Type Bits;

struct Selection {
    u64 found;
    u64 rank;  // among those that begin with `found`, counted from 1
    u64 counts[DIGITS];
};

struct Args { FIELDS(Args) };

KERNEL(count_digits, BLOCK) {
    typedef Array<u32, DIGITS> Counts;
    SHARED(Counts, counts);
    for (int digit = threadIdx.x; digit < DIGITS; digit += BLOCK) counts[digit] = 0;
    sync_block();
    const Bits found = args.selection->found;
#pragma unroll 4
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) {
        const Real size = magnitude(load_streamed(args.values + at));
        const Bits rest = bit_cast<Bits>(size) ^ found;
        if (size == size && rest >> args.unknown_bits == 0) atomic_add(&counts[rest >> args.shift], 1);
    }
    sync_block();
    for (int digit = threadIdx.x; digit < DIGITS; digit += BLOCK)
        if (counts[digit]) atomic_add(args.selection->counts + digit, counts[digit]);
}

// One block.
KERNEL(pick_digit, BLOCK) {
    constexpr int OWN = DIGITS / BLOCK;
    Selection& selection = *args.selection;
    u64* const counts = selection.counts + threadIdx.x * OWN;
    u64 rank = selection.rank, own = 0;
    for (int i = 0; i < OWN; i++) own += counts[i];
    Prefix<u64> prefix = scan_block(own);

    if (args.unknown_bits == 8 * sizeof(Bits) - 1) {
        const double wanted = prefix.total * args.percent / 100;
        rank = smaller(prefix.total, (u64)wanted + (args.is_at_most || (u64)wanted < wanted));
    }
    if (rank == 0 && threadIdx.x == 0) *args.result = -1;
    for (int i = 0; i < OWN; i++) {
        if (prefix.before < rank && rank <= prefix.before + counts[i]) {
            selection.rank = rank - prefix.before;
            selection.found |= (u64)(threadIdx.x * OWN + i) << args.shift;
            *args.result = selection.found < args.is_at_most ? -1 : bit_cast<Real>((Bits)(selection.found - args.is_at_most));
        }
        prefix.before += counts[i];
        counts[i] = 0;
    }
}
