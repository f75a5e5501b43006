// YAML to and from values.
#pragma once

#include <string>
#include <string_view>

#include "sim/config/value.hpp"

namespace simrun {

// Reads one document from UTF-8 text. Merges `<<`, copies aliases, and refuses repeated keys and a second document.
Value parse_yaml(std::string_view text, const ValueSource& source);

// The same value always gives the same text. YAML 1.1 and 1.2 readers agree on the type of every scalar in it.
std::string emit_yaml(const Value& value);

// As emit_yaml(), on one line: `[1, 2]`, `{a: b}`.
std::string emit_yaml_line(const Value& value);

}  // namespace simrun
