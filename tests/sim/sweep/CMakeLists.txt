simrun_test(sweep SOURCES plan_test.cpp LIBRARIES simrun_sweep)
