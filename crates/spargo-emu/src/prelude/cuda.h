// CUDA's own intrinsics, for warps of 32.

namespace emulator {

EMULATOR_INLINE void whole_warp(unsigned mask) {
    if (mask != ~0u) trap("a collective names only part of the warp");
}

}

template <class Item> EMULATOR_INLINE Item __shfl_sync(unsigned mask, Item item, int lane) {
    emulator::whole_warp(mask);
    return emulator::shuffle(item, lane & 31);
}

template <class Item> EMULATOR_INLINE Item __shfl_up_sync(unsigned mask, Item item, unsigned distance) {
    emulator::whole_warp(mask);
    return emulator::shuffle_by<32>(item, -distance);
}

template <class Item> EMULATOR_INLINE Item __shfl_down_sync(unsigned mask, Item item, unsigned distance) {
    emulator::whole_warp(mask);
    return emulator::shuffle_by<32>(item, distance);
}

template <class Item> EMULATOR_INLINE Item __shfl_xor_sync(unsigned mask, Item item, int bits) {
    return __shfl_sync(mask, item, threadIdx.x ^ bits);
}

EMULATOR_INLINE unsigned __ballot_sync(unsigned mask, int vote) {
    emulator::whole_warp(mask);
    return emulator::collective(emulator::Ballot, vote != 0);
}

EMULATOR_INLINE void __syncwarp() { emulator::collective(emulator::SyncWarp); }
template <class Item> EMULATOR_INLINE Item __ldcs(const Item* from) { return *from; }
template <class Item> EMULATOR_INLINE void __stcs(Item* to, Item item) { *to = item; }
