// Loads small inputs from text, and shows the results as text.
#pragma once

#include <string>
#include <vector>

#include "sim/config/config.hpp"
#include "sim/graph/input_graph.hpp"
#include "tests/support/files.hpp"

namespace simrun::test {

class Loading {
 public:
  // Writes a file and sets a key to its path.
  Loading& file(const std::string& key, const std::string& name, const std::string& bytes);
  // Overrides such as "graph.weight=km", with a space between them.
  Loading& with(const std::string& overrides);

  InputGraph graph();
  // "a>b=2.5 b>c=1"
  std::string demand();
  // What graph() and demand() have noticed.
  const std::string& notices() const { return notices_; }
  Config config() const { return parse_config(config_); }

 private:
  LoadOptions options();

  ScratchFolder folder_;
  Value config_;
  std::string notices_;
};

// "a-b b-c" or "a>b", with "=weight" if there are weights, and then the nodes that have no edge.
std::string edges_of(const InputGraph& graph);
// "kind: road|rail; km: 1|2.5", with text as it is and a real always with a point.
std::string values_of(const std::vector<Attribute>& attributes);

std::string gzipped(const std::string& bytes);

// A file, and what it must give.
struct GraphCase {
  std::string text;
  std::string result;  // as edges_of() shows it; or, after a '!', a part of the refusal
  std::string overrides;
  std::string notice;  // a part of the notices; empty: there must be none
};

void expect_cases(const std::string& file_name, const std::vector<GraphCase>& cases);

}  // namespace simrun::test
