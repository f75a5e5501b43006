#include "kernels/cuda/searches.hpp"

namespace simrun {
namespace {

class CudaSearcher final : public Searcher {
 public:
  explicit CudaSearcher(CudaDevice& gpu) : gpu_(gpu) {}

  void search(const SearchGraph& graph, const PairList& pairs, const SearchOptions& options,
              SearchResult& result) override {
    if (options.ties == Ties::split) return search_split(gpu_, graph, &pairs, nullptr, options, key_room_, result);
    search_single_paths(gpu_, graph, pairs, options, pool_room_, result);
  }

  void search(const SearchGraph& graph, const PairProduct& pairs, const SearchOptions& options,
              SearchResult& result) override {
    search_split(gpu_, graph, nullptr, &pairs, options, key_room_, result);
  }

 private:
  CudaDevice& gpu_;
  Offset pool_room_ = 0;
  Offset key_room_ = 0;
};

}  // namespace

std::unique_ptr<Searcher> CudaDevice::make_searcher() { return std::make_unique<CudaSearcher>(*this); }

}  // namespace simrun
