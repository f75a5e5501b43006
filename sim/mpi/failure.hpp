// An exception on its way from one rank to another.
#pragma once

#include <cstdint>
#include <string>

#include "sim/mpi/message.hpp"

namespace simrun {

struct Failure {
  enum class Kind : std::uint8_t { kAbsent, kInput, kMemory, kOther };

  Kind kind = Kind::kAbsent;
  std::string reason;

  // Of the exception being handled. The reason names the rank, unless that is 0.
  static Failure current(int rank = 0);

  explicit operator bool() const { return kind != Kind::kAbsent; }
  // An exception of the kind that was caught.
  void throw_if_any() const;

  void write(Message& message) const { message.put(kind, reason); }
  static Failure read(Message& message);
};

}  // namespace simrun
