// Reductions and selections over for_each, with the same result on every device and thread count.
#pragma once

#include "kernels/buffer.hpp"
#include "kernels/for_each.hpp"

namespace simrun {

struct Plus {
  template <class T>
  SIMRUN_HD T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

struct Larger {
  template <class T>
  SIMRUN_HD T operator()(const T& a, const T& b) const {
    return a < b ? b : a;
  }
};

struct Smaller {
  template <class T>
  SIMRUN_HD T operator()(const T& a, const T& b) const {
    return b < a ? b : a;
  }
};

// The function i -> values[i].
template <class T>
struct ElementOf {
  Span<const T> values;
  SIMRUN_HD T operator()(Offset i) const { return values[i]; }
};

namespace detail {

inline constexpr Offset kReduceFanIn = 16;
inline constexpr Offset kReduceOnHost = 512;

template <class T, class Value, class Combine>
struct ReduceStrided {
  Offset count;
  Value value;
  Combine combine;
  Span<T> partial;
  SIMRUN_HD void operator()(Offset lane) const {
    T result = value(lane);
    for (Offset i = lane + partial.size(); i < count; i += partial.size()) result = combine(result, T(value(i)));
    partial[lane] = result;
  }
};

template <class T, class Value>
struct Tabulate {
  Value value;
  Span<T> table;
  SIMRUN_HD void operator()(Offset i) const { table[i] = value(i); }
};

template <class T>
struct Constant {
  T value;
  SIMRUN_HD T operator()(Offset /*i*/) const { return value; }
};

template <class T>
struct ScatterChosen {
  Span<const T> places;
  Span<T> chosen;
  SIMRUN_HD void operator()(Offset i) const {
    if (places[i + 1] != places[i]) chosen[places[i]] = static_cast<T>(i);
  }
};

}  // namespace detail

// table[i] = value(i).
template <class T, class Value>
void tabulate(Device& device, Span<T> table, const Value& value) {
  for_each(device, table.size(), detail::Tabulate<T, Value>{value, table});
}

template <class T>
void fill(Device& device, Span<T> table, std::type_identity_t<T> value) {
  tabulate(device, table, detail::Constant<T>{value});
}

// Combines `start` and value(0) .. value(count - 1) along a tree whose shape depends on `count` alone, so that
// rounding is the same everywhere. `combine` is commutative. Waits for the device.
template <class T, class Value, class Combine>
T reduce(Device& device, Offset count, T start, const Value& value, const Combine& combine) {
  Buffer<T> partial(device, ceil_div(count, detail::kReduceFanIn));
  for_each(device, partial.size(), detail::ReduceStrided<T, Value, Combine>{count, value, combine, partial.span()});
  while (partial.size() > detail::kReduceOnHost) {
    Buffer<T> fewer(device, ceil_div(partial.size(), detail::kReduceFanIn));
    for_each(device, fewer.size(),
             detail::ReduceStrided<T, ElementOf<T>, Combine>{partial.size(), {partial.view()}, combine, fewer.span()});
    partial.swap(fewer);
  }
  for (const T& part : to_host(partial)) start = combine(start, part);
  return start;
}

// Makes `offsets` (count + 1 of them) for lists of length(i) entries, and returns their total. Waits for the device.
template <class T, class Length>
T offsets_from_lengths(Offset count, const Length& length, Buffer<T>& offsets) {
  Device& device = offsets.device();
  tabulate(device, offsets.reset(count + 1).slice(0, count), length);
  device.exclusive_sum(offsets.span());
  return fetch(device, offsets.view(), count);
}

// Fills `chosen` with every i below `count` for which wanted(i) is true, ascending. Waits for the device.
template <class T, class Wanted>
void select_indices(Offset count, const Wanted& wanted, Buffer<T>& chosen) {
  Buffer<T> places(chosen.device());
  chosen.reset(offsets_from_lengths(count, wanted, places));
  for_each(chosen.device(), count, detail::ScatterChosen<T>{places.view(), chosen.span()});
}

}  // namespace simrun
