// The benchmark's command line.
#pragma once

#include "tools/bench/measure.hpp"

namespace simrun::bench {

struct Settings {
  std::vector<std::string> workloads{"speed"};
  std::filesystem::path data_folder;
  std::vector<std::string> devices{"auto"};
  std::vector<int> threads{0};
  std::vector<Method> methods{Method::automatic};
  Effort effort;
  bool baselines = true;
  bool compression = false;
  bool json = false;
  bool list = false;
  bool help = false;
};

// Throws InputError.
Settings parse_settings(const std::vector<std::string>& arguments);

extern const char* const kUsage;

}  // namespace simrun::bench
