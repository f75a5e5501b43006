simrun_test(config SOURCES config_test.cpp value_test.cpp LIBRARIES simrun_config)
target_compile_definitions(config_test PRIVATE SIMRUN_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/../samples")
