find_package(GTest REQUIRED)
include(GoogleTest)

simrun_library(test_support SOURCES support/devices.cpp support/files.cpp PUBLIC GTest::gtest simrun_backends)

foreach(folder reference kernels output sim/config sim/graph models sim/engine sim/plugin sim/mpi sim/sweep sim/api
               tools/bench)
  add_subdirectory(${folder})
endforeach()
