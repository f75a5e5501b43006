simrun_test(plugin SOURCES plugin_test.cpp LIBRARIES simrun_plugin)
