// Each command has a file of its own, and a line here and in main.cpp.
#pragma once

#include "tools/cli/command_line.hpp"

namespace simrun::cli {

void add_run_command(Command program, const std::string& command_line);
void add_info_command(Command program);
void add_models_command(Command program);
void add_bench_command(Command program);
void add_new_model_command(Command program);
void add_examples_command(Command program);

}  // namespace simrun::cli
