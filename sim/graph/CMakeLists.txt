find_package(EXPAT REQUIRED)
find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)

simrun_library(graph
  SOURCES assemble.cpp attribute.cpp column_names.cpp columns.cpp demand.cpp detect_format.cpp dimacs.cpp
          generators.cpp gml.cpp graph_builder.cpp graphml.cpp input_graph.cpp lookalikes.cpp matrix_market.cpp metis.cpp
          node_ids.cpp node_table.cpp number_style.cpp pajek.cpp selection.cpp sha256.cpp source_text.cpp table.cpp
          table_header.cpp table_layout.cpp table_readers.cpp table_sample.cpp tntp.cpp tokenizer.cpp
  PUBLIC simrun_config
  PRIVATE simrun_kernels EXPAT::EXPAT fmt::fmt ZLIB::ZLIB)
