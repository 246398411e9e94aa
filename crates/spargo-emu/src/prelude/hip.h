// HIP's own intrinsics, for wavefronts of 64.

#define __HIP__ 1
#define __AMDGCN_WAVEFRONT_SIZE 64

template <class Item> EMULATOR_INLINE Item __shfl(Item item, int lane) { return emulator::shuffle(item, lane & 63); }
template <class Item> EMULATOR_INLINE Item __shfl_up(Item item, unsigned distance) { return emulator::shuffle_by<64>(item, -distance); }
template <class Item> EMULATOR_INLINE Item __shfl_down(Item item, unsigned distance) { return emulator::shuffle_by<64>(item, distance); }
template <class Item> EMULATOR_INLINE Item __shfl_xor(Item item, int bits) { return __shfl(item, threadIdx.x ^ bits); }
EMULATOR_INLINE unsigned long long __ballot(int vote) { return emulator::collective(emulator::Ballot, vote != 0); }

// The barrier stands for the fences around it too.
EMULATOR_INLINE void __builtin_amdgcn_wave_barrier() { emulator::collective(emulator::SyncWarp); }
EMULATOR_INLINE void __builtin_amdgcn_fence(int, const char*) {}
template <class Item> EMULATOR_INLINE Item __builtin_nontemporal_load(const Item* from) { return *from; }
template <class Item> EMULATOR_INLINE void __builtin_nontemporal_store(Item item, Item* to) { *to = item; }
