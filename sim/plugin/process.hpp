// Starting other programs, with no shell between.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace simrun {

// A program's path, then its arguments.
using CommandLine = std::vector<std::string>;

struct ProcessResult {
  bool succeeded = false;
  std::string output;  // standard output and standard error together
};

ProcessResult run_process(const CommandLine& command);

// Looks a bare name up in PATH. Empty where there is no such program.
std::filesystem::path find_executable(const std::string& name);

// Empty where it is not set.
std::string environment_variable(const char* name);

}  // namespace simrun
