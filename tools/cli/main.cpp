#include <cstdio>
#include <new>

#include "kernels/error.hpp"
#include "tools/cli/commands.hpp"

namespace simrun::cli {
namespace {

int run_program(int argc, const char* const* argv) {
  return dispatch(argc, argv, [&](Command program) {
    add_run_command(program, command_line_text(argc, argv));
    add_info_command(program);
    add_models_command(program);
    add_bench_command(program);
    add_new_model_command(program);
    add_examples_command(program);
  });
}

int report_failure(const char* message, int status) {
  std::fprintf(stderr, "simrun: error: %s\n", message);
  return status;
}

}  // namespace
}  // namespace simrun::cli

int main(int argc, char** argv) {
  using namespace simrun::cli;
  try {
    return run_program(argc, argv);
  } catch (const simrun::InputError& error) {
    return report_failure(error.what(), kBadInput);
  } catch (const std::bad_alloc&) {
    return report_failure("out of host memory; give the process more, or set a lower memory_limit", kFailed);
  } catch (const std::exception& error) {
    return report_failure(error.what(), kFailed);
  }
}
