// Headers, templates and examples that the program carries within itself. It so works wherever it is moved, and
// never compiles a model against the headers of another version.
#pragma once

#include <span>
#include <string_view>

namespace simrun {

struct EmbeddedFile {
  std::string_view path;  // from the root of the source tree
  std::string_view content;
};

std::span<const EmbeddedFile> embedded_files();

}  // namespace simrun
