simrun_test(engine
  SOURCES graph_edits_test.cpp model_interface_test.cpp questions_test.cpp routing_keys_test.cpp simulation_test.cpp
  PORTABLE asking_models.cpp probe_models.cpp
  LIBRARIES simrun_engine simrun_models simrun_reference)
