// What the kernels of passes.rs share. A pass reads all that it needs of an item before it writes,
// so that its loads overlap.

struct Args {
    FIELDS(Args)

    template <class Term> DEVICE void gather(Term term) const { partials.gather(len, term); }

    // One block totals the last pass, and one thread calls `change(state, sums)`.
    template <class Change> DEVICE void update(Change change) const {
        const Sums total = is_totalled ? *sums : partials.total();
        if (threadIdx.x == 0) change(*state, total);
    }
};

KERNEL(total, BLOCK) {
    args.update([&](State&, Sums total) { *args.sums = total; });
}

DEVICE bool is_finite(Sums sums) { return is_finite(sums.first + sums.second); }
DEVICE double norm_squared(Wide a) { return COMPLEX ? a.re * a.re + a.im * a.im : a.re * a.re; }

DEVICE Value scaled_by(const Value* d, i64 i, Value item) { return d ? d[i] * item : item; }

DEVICE Wide monitored(const State& state, Value r, const Value* allowances, i64 i) {
    return allowances ? Wide{norm_squared(widened(r) / widened(allowances[i]).re), 0} : inner(state.scale, r, r);
}
