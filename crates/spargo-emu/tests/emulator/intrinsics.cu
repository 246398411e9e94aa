// Each name of portable.cuh, at work. The real compilers are given this file too.

KERNEL(indices, 256) {
    u64* out = args.data + 4 * thread_in_grid();
    out[0] = lane_id(), out[1] = warp_in_block(), out[2] = warp_in_grid(), out[3] = threads_in_grid();
}

KERNEL(collectives, 256) {
    u64* out = args.data + 4 * threadIdx.x;
    u64 mine = threadIdx.x * 0x100000001ull;
    out[0] = from_lane(mine, WARP - 1 - lane_id());
    out[1] = from_below(mine, 3);
    out[2] = ballot(lane_id() % 3 == 0);
    out[3] = count_bits(ballot(true) & lanes_below());
}

KERNEL(bits, 1) {
    u64 wide = args.variant;
    u32 narrow = wide;
    int found[] = {count_bits(narrow), lowest_bit(narrow), highest_bit(narrow), count_bits(wide), lowest_bit(wide), highest_bit(wide)};
    for (int i = 0; i < 6; i++) args.data[i] = found[i];
}

KERNEL(arithmetic, 1) {
    double x = args.variant;
    float y = args.variant;
    double found[] = {fma(x, x, x), sqrt(x * x), fabs(-x), hypot(x, 4.0), fmaf(y, y, y), sqrtf(y * y), fabsf(-y), hypotf(y, 4.0f), smaller(x, 4.0), larger(x, 4.0)};
    for (int i = 0; i < 10; i++) args.data[i] = bit_cast<u64>(found[i]);
}

// Reads the first four words in every width, and writes the rest.
KERNEL(loads, 1) {
    u64* data = args.data;
    data[4] = load_streamed((const u8*)data + 8) + load_cached((const u16*)data + 8);
    data[5] = load_streamed((const u32*)data + 6) + load_cached(data + 1);
    data[6] = load_aligned<2>((const u32*)data + 2)[0];
    data[7] = load_aligned<4>(data)[3];
}

KERNEL(atomics, 256) {
    u64 *data = args.data, thread = thread_in_grid();
    atomic_add((float*)data, 0.5f);
    atomic_add((double*)data + 1, 0.25);
    u32 ticket = atomic_add((u32*)(data + 2), 1u);
    atomic_add(data + 3, (u64)ticket);
    atomic_or((u32*)(data + 4), 1u << thread % 8);
    atomic_max(data + 5, thread);
    if (atomicCAS(data + 6, 0ull, thread + 1) == 0) atomic_add(data + 7, 1ull);
}

// Reverses each block's indices through fixed shared memory, then each warp's through dynamic.
KERNEL(reverse, 128) {
    typedef Array<u64, 128> Words;
    SHARED(Words, words);
    DYNAMIC_SHARED(u8, bytes);
    words[threadIdx.x] = thread_in_grid();
    sync_block();
    bytes[threadIdx.x] = words[127 - threadIdx.x];
    sync_warp();
    args.data[thread_in_grid()] = bytes[threadIdx.x ^ (WARP - 1)];
}

// Notes in which turn each thread runs.
KERNEL(turns, 256) { args.data[1 + thread_in_grid()] = atomic_add(args.data, 1ull); }

KERNEL(fresh_shared, 1) {
    SHARED(u64, word);
    args.data[blockIdx.x] = *(volatile u64*)&word;
    word = 0;
}

// Branches on the lane before and after each collective, which tempts a compiler to copy it.
KERNEL(reconverge, 64) {
    bool odd = lane_id() % 2;
    u64* out = args.data + threadIdx.x;
    for (u64 i = 0; i < args.variant; i++) {
        if (odd) *out += 1;
        Mask votes = ballot(odd);
        if (odd) *out += count_bits(votes);
    }
}

// Each block counts itself, and notes how many it takes the grid to have.
KERNEL(roll_call, 256) {
    if (threadIdx.x == 0) atomic_add(args.data + blockIdx.x, (u64)gridDim.x);
}
