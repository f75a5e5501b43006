simrun_test(kernels SOURCES device_test.cpp PORTABLE portable_samples.cpp)
add_subdirectory(routing)
