// The twins of rescale.rs. The host defines Inner, a part of the cycle's values.

struct Args {
    FIELDS(Args)

    DEVICE double size() const { return larger(bit_cast<double>(load_cached(largest)), 0x1p-1000); }
};

constexpr int PARTS = COMPLEX ? 2 : 1;

KERNEL(measure, BLOCK) {
    double size = 0;
    sweep(args.len, [&](i64 i) { size = larger(size, l1_norm(widened(args.scales[i]) * widened(args.outer[i]))); });
    // The bits of positive numbers are ordered as the numbers are.
    const u64 bits = ~warp_min(~bit_cast<u64>(size));
    if (lane_id() == 0 && bits > load_live(args.largest)) atomic_max(args.largest, bits);
}

KERNEL(enter, BLOCK) {
    const double factor = 1 / args.size();
    sweep(args.len, [&](i64 i) {
        const Wide item = widened(args.scales[i]) * widened(args.outer[i]);
        args.inner[i * PARTS + COMPLEX] = item.im * factor, args.inner[i * PARTS] = item.re * factor;
    });
}

KERNEL(leave, BLOCK) {
    const double size = args.size();
    sweep(args.len, [&](i64 i) {
        args.outer[i] = narrowed(widened(args.scales[i]) * Wide{args.inner[i * PARTS] * size, COMPLEX ? args.inner[i * PARTS + 1] * size : 0});
    });
}
