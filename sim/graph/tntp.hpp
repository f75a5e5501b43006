// What TNTP's network and trips files share.
#pragma once

#include <map>
#include <string>

#include "sim/graph/tokenizer.hpp"

namespace simrun {

// Values by tag, in lower case and without its brackets: "number of zones".
using TntpMetadata = std::map<std::string, Cell, std::less<>>;

// Reads the lines `<TAG> value` at the start, and leaves the place after the last of them.
TntpMetadata read_tntp_metadata(const SourceText& source, TextPlace& place);

}  // namespace simrun
