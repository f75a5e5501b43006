simrun_library(routing SOURCES neighbourhoods.cpp
  PORTABLE batches.cpp fold.cpp inputs.cpp merge.cpp pair_lists.cpp reverse.cpp router.cpp
  PUBLIC simrun_kernels)
