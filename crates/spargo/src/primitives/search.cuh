// The first index of [from, to) from which `holds` is true, or `to`.
template <class Integer, class Predicate> DEVICE Integer first_where(Integer from, Integer to, Predicate holds) {
    while (from < to) {
        const Integer middle = from + (to - from) / 2;
        if (holds(middle)) to = middle;
        else from = middle + 1;
    }
    return from;
}
