// The first index of [from, to) from which `holds` is true, or `to`.
template <class Integer, class Predicate> DEVICE Integer first_where(Integer from, Integer to, Predicate holds) {
    while (from < to) {
        const Integer middle = from + (to - from) / 2;
        if (holds(middle)) to = middle;
        else from = middle + 1;
    }
    return from;
}

// The same, by a whole warp, whose lanes agree on the arguments. It probes WARP places at a time.
template <class Predicate> DEVICE i64 warp_first_where(i64 from, i64 to, Predicate holds) {
    while (from < to) {
        const i64 stride = (to - from + WARP - 1) / WARP, probe = from + lane_id() * stride;
        const int below = count_bits(ballot(probe < to && !holds(probe)));
        to = smaller(to, from + below * stride);
        if (below > 0) from += (below - 1) * stride + 1;
    }
    return from;
}
