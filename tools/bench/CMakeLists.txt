find_package(fmt REQUIRED)

simrun_library(bench
  SOURCES baselines.cpp bench.cpp measure.cpp report.cpp settings.cpp workloads.cpp
  PRIVATE simrun_backends simrun_graph simrun_output simrun_routing fmt::fmt)

add_executable(simrun-bench EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(simrun-bench PRIVATE simrun_bench)
