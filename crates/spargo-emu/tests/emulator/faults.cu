// Kernels that are right with variant 0, and wrong with another.

typedef Array<u32, 128> Words;

KERNEL(copy_word, 64) {
    if (blockIdx.x == 1 && threadIdx.x == 7) args.data[0] = args.data[args.variant];
}

KERNEL(write_word, 1) { args.data[args.variant] = 1; }
KERNEL(add_to_word, 1) { atomic_add(args.data + args.variant, 1ull); }

KERNEL(write_shared, 1) {
    SHARED(Words, fixed);
    DYNAMIC_SHARED(u32, dynamic);
    (&fixed[0])[args.variant == 1 ? 128 : 127] = 1;
    dynamic[args.variant == 2 ? 4 : 3] = 1;
}

KERNEL(wide_access, 1) {
    args.data[0] = load_aligned<2>((const u32*)args.data + (args.variant == 1))[1];
    args.data[1] = load_aligned<2>(args.data + (args.variant == 2))[1];
    *(Bytes16*)(args.data + (args.variant == 3)) = Bytes16{};
}

KERNEL(undefined, 1) {
    static const u32 table[] = {1, 2, 4};
    args.data[0] = table[args.variant == 1 ? 3 : args.variant % 3];
    args.data[1] = 1u << (args.variant == 2 ? 32 : 31);
    args.data[2] = 6 / (args.variant - 3);
}

// The shuffles keep the lanes in step, so the answer is right even without the barriers.
KERNEL(pass_in_warp, 128) {
    SHARED(Words, words);
    words[threadIdx.x] = threadIdx.x;
    if (args.variant != 1) sync_warp();
    u32 next = words[threadIdx.x ^ from_lane(1, 0)];
    if (args.variant != 2) sync_warp();
    words[threadIdx.x] = from_lane(next, lane_id());
}

KERNEL(pass_in_block, 128) {
    SHARED(u32, word);
    if (threadIdx.x == 0 || args.variant == 1) word = 0;
    if (args.variant == 2) sync_warp(); else sync_block();
    atomic_add(&word, 1u);
    if (args.variant != 3) sync_block();
    args.data[0] = word;
}

KERNEL(diverge, 128) {
    if (args.variant == 1 && threadIdx.x == 5) return;
    if (args.variant == 2 && threadIdx.x == 5) args.data[0] = ballot(true);
    else args.data[0] = ballot(false);
    if (args.variant == 3 && threadIdx.x == 5) return;
    if (args.variant == 0 && warp_in_block() == 0) return;
    if (args.variant == 4 && warp_in_block() == 0) sync_block();
    else sync_block();
}
