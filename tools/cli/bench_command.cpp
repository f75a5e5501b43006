// simrun bench
#include <memory>

#include "tools/bench/bench.hpp"
#include "tools/cli/commands.hpp"

namespace simrun::cli {

void add_bench_command(Command program) {
  Command command = program.subcommand("bench", "Time routing beside its baselines");
  const auto arguments = std::make_shared<std::vector<std::string>>();
  command.pass_through(*arguments);
  command.action([arguments] { return run_bench(*arguments); });
}

}  // namespace simrun::cli
