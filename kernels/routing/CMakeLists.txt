simrun_library(routing PORTABLE batches.cpp inputs.cpp merge.cpp pair_lists.cpp router.cpp PUBLIC simrun_kernels)
