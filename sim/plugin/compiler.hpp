// Finding the compiler for a user's model, and the flags to give it.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "sim/plugin/process.hpp"

namespace simrun {

struct ModelCompiler {
  std::string name;      // for messages
  CommandLine command;   // with every flag but include folders and files
  std::string identity;  // all else that decides what it makes: its version, the system, and the environment
};

// CXX, or else the first of c++, g++ and clang++ in PATH. Throws, with what to do, where there is none.
ModelCompiler host_compiler();

// nvcc, to make code for the CPU and for GPUs of these compute capabilities. Empty where there is no nvcc.
std::optional<ModelCompiler> cuda_compiler(const std::set<int>& capabilities);

}  // namespace simrun
