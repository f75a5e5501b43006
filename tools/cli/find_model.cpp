#include "tools/cli/find_model.hpp"

#include "kernels/error.hpp"
#include "models/built_in.hpp"
#include "sim/config/words.hpp"

namespace simrun::cli {

ModelCode find_model(const ModelSpec& spec) {
  if (!spec.source.empty() || !spec.library.empty()) {
    throw InputError("model.source, model.library: this program runs built-in models only");
  }
  if (const ModelType* type = find_built_in_model(spec.name)) return {type};
  std::vector<std::string_view> names;
  for (const ModelType* type : built_in_models()) names.emplace_back(type->name);
  throw InputError("model.name: there is no model " + in_quotes(spec.name) + suggestion(spec.name, names));
}

}  // namespace simrun::cli
