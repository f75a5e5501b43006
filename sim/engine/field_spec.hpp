// A field as declared, and the types of stored values.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "sim/model/field.hpp"

namespace simrun {

using detail::Owner;
using detail::ValueType;

struct FieldSpec {
  std::string name;
  Owner owner;
  ValueType type;
  detail::Storage* member;
  std::string help;
  bool recorded = true;
  std::uint64_t default_bits = 0;
  std::vector<double> from_input;  // by node, or by edge id; empty unless read from an attribute
};

// Calls visitor(T{}) for the T that `type` stands for.
template <class Visitor>
auto visit_type(ValueType type, const Visitor& visitor) {
  if (type == ValueType::u8) return visitor(std::uint8_t{});
  if (type == ValueType::i32) return visitor(std::int32_t{});
  if (type == ValueType::u32) return visitor(std::uint32_t{});
  if (type == ValueType::i64) return visitor(std::int64_t{});
  if (type == ValueType::u64) return visitor(std::uint64_t{});
  if (type == ValueType::f32) return visitor(float{});
  return visitor(double{});
}

inline Offset size_of(ValueType type) {
  return visit_type(type, [](auto value) { return static_cast<Offset>(sizeof value); });
}

// The group that holds such fields in a file.
inline std::string group_of(Owner owner) {
  return std::array{"nodes", "edges", "pairs", "agents", "arrays"}.at(static_cast<std::size_t>(owner));
}

}  // namespace simrun
