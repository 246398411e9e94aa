// Totals `term(row, position)` over the entries of each row that it `wants`, and calls `finish(row, total)`.
template <class Wants, class Term, class Finish> DEVICE void total_some_rows(const Pattern& a, Teams teams, Wants wants, Term term, Finish finish) {
    typedef decltype(term(0, 0)) Total;
    const auto fold = [&](i64 row, u32 first, u32 stride) {
        Total total = {};
        if (!wants(row)) return total;
#pragma unroll 4
        for (i64 at = a.start_of(row) + first, end = a.start_of(row + 1); at < end; at += stride) total = total + term(row, at);
        return total;
    };
    const auto count = [&](i64 row) { return a.start_of(row + 1) - a.start_of(row); };
    reduce_rows(a.rows, teams, count, fold, [&](i64 row, Total total) {
        if (wants(row)) finish(row, total);
    });
}

template <class Term, class Finish> DEVICE void total_rows(const Pattern& a, Teams teams, Term term, Finish finish) {
    total_some_rows(a, teams, [](i64) { return true; }, term, finish);
}

// Calls `visit(row, position)` for each entry.
template <class Visit> DEVICE void visit_entries(const Pattern& a, Teams teams, Visit visit) {
    total_rows(a, teams, [&](i64 row, i64 at) { return visit(row, at), 0; }, [](i64, int) {});
}

// A total that is the largest of its terms.
template <class Number> struct Largest {
    Number number;

    DEVICE Largest operator+(Largest other) const { return {larger(number, other.number)}; }
};
