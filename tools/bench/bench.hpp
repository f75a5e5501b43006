// `simrun bench`: times whole routing steps beside the baselines, and checks that all results agree.
#pragma once

#include <string>
#include <vector>

namespace simrun {

// Takes the arguments after `bench`, and prints to standard output. Returns the exit status: 1 if results differ.
// Throws InputError for a bad argument.
int run_bench(const std::vector<std::string>& arguments);

}  // namespace simrun
