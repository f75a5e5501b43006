simrun_test(bench SOURCES bench_test.cpp LIBRARIES simrun_bench)
