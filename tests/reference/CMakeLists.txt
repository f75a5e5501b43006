simrun_library(reference SOURCES routing.cpp PUBLIC simrun_kernels)
simrun_test(reference SOURCES routing_test.cpp LIBRARIES simrun_reference)
