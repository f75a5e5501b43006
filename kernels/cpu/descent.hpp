// Walks from sources down a field of distances to a destination, however the field was found. A Field has
//   bool reaches(Index node) const;
//   std::int64_t distance(Index node) const;   needed by lengths only
//   auto tight_from(Index node) const;         tells of an arc out of the node whether it leads nearer
#pragma once

#include <optional>
#include <vector>

#include "kernels/cpu/path_books.hpp"

namespace simrun {

template <class Field>
Step lowest_step(const Adjacency& out, const Field& field, Index node) {
  const auto tight = field.tight_from(node);
  Index arc = out.offsets[node];
  while (!tight(arc)) ++arc;
  return {out.targets[arc], arc};
}

// Draws paths as arithmetic.hpp lays down. Paths are counted only from the nodes that a walk may come by, and
// the tight arcs of each such node are kept with their running sums.
template <class Count>
class PathLottery {
 public:
  PathLottery(Device& device, const Adjacency& out) : out_(out), places_(device) { places_.reset(out.nodes(), 0xFF); }

  void restart(Index destination) {
    for (const Fork& fork : forks_) places_.data()[fork.node] = kNone;
    forks_.assign(1, {destination, 0, 0, Count(1.0)});
    places_.data()[destination] = 0;
    choices_.clear();
    open_.clear();
  }

  // False where Count is too narrow; restart() must follow then.
  template <class Field>
  bool count_paths(const Field& field, Index source) {
    if (places_.data()[source] == kNone) open(field, source);
    while (!open_.empty()) {
      auto& [place, next] = open_.back();
      Fork& fork = forks_[place];
      if (next == fork.last) {
        if (outgrown(fork.count)) return false;
        open_.pop_back();
      } else if (const Index beyond = places_.data()[choices_[next].step.node]; beyond == kNone) {
        open(field, choices_[next].step.node);
      } else {
        choices_[next++].sum = fork.count = fork.count + forks_[beyond].count;
      }
    }
    return true;
  }

  void draw(Index source, Random random, std::vector<Step>& path) const {
    path.clear();
    for (Index place = places_.data()[source]; place != 0; place = places_.data()[path.back().node]) {
      const Fork& fork = forks_[place];
      const Choice* choice = choices_.data() + fork.first;
      if (fork.last - fork.first == 1) {
        random.bits();  // the draw is used up, but need not be computed
      } else {
        const Count threshold = Count(random.uniform()) * fork.count;
        while (!(threshold < choice->sum)) ++choice;
      }
      path.push_back(choice->step);
    }
  }

 private:
  struct Fork {
    Index node;
    Index first;  // in choices_
    Index last;
    Count count;
  };
  struct Choice {
    Step step;
    Count sum;
  };
  struct Open {
    Index place;
    Index next;
  };

  template <class Field>
  void open(const Field& field, Index node) {
    const auto first = static_cast<Index>(choices_.size());
    const auto tight = field.tight_from(node);
    for (Index arc = out_.offsets[node], last = out_.offsets[node + 1]; arc < last; ++arc) {
      if (tight(arc)) choices_.push_back({{out_.targets[arc], arc}, Count(0.0)});
    }
    places_.data()[node] = static_cast<Index>(forks_.size());
    open_.push_back({places_.data()[node], first});
    forks_.push_back({node, first, static_cast<Index>(choices_.size()), Count(0.0)});
  }

  Adjacency out_;
  Buffer<Index> places_;  // in forks_, by node
  std::vector<Fork> forks_;
  std::vector<Choice> choices_;
  std::vector<Open> open_;
};

// Routes the pairs of one destination after another, under `lowest` or `random`.
class Descent {
 public:
  static constexpr std::size_t kBytesForANode = 64;

  Descent(const Ledger& ledger, const PairList& pairs, Tally& tally)
      : ledger_(ledger), pairs_(pairs), tally_(tally), out_(ledger.graph().out), book_(ledger, pairs, tally) {}

  template <class Field>
  void route(const Group& group, const Field& field) {
    if (ledger_.options().ties == Ties::lowest) {
      if (!tree_) tree_.emplace(ledger_, pairs_, tally_, Groups::By::destination);
      tree_->enter(group, Lowest<Field>{out_, field});
    } else if (const Index done = draw(group, 0, field, plain_); done < group.size()) {
      draw(group, done, field, wide_);
    }
  }

 private:
  template <class Field>
  struct Lowest {
    const Adjacency& out;
    const Field& field;
    bool reaches(Index node) const { return field.reaches(node); }
    std::int64_t distance(Index node) const { return field.distance(node); }
    Step toward_root(Index node) const { return lowest_step(out, field, node); }
  };

  // From `member` on; returns the first one whose paths are too many for Count.
  template <class Field, class Count>
  Index draw(const Group& group, Index member, const Field& field, std::optional<PathLottery<Count>>& lottery) {
    if (!lottery) lottery.emplace(ledger_.device(), out_);
    lottery->restart(group.root);
    for (; member < group.size(); ++member) {
      const Index source = group.goals[member];
      if (!field.reaches(source)) continue;
      if (!lottery->count_paths(field, source)) break;
      const Index pair = group.pair(member);
      lottery->draw(source, ledger_.options().random.of(pairs_.key(pair)), path_);
      book_.enter(pair, source, path_, field.distance(source));
    }
    return member;
  }

  const Ledger& ledger_;
  const PairList& pairs_;
  Tally& tally_;
  Adjacency out_;
  PathBook book_;
  std::optional<TreeBook> tree_;
  std::optional<PathLottery<double>> plain_;
  std::optional<PathLottery<Wide>> wide_;
  std::vector<Step> path_;
};

}  // namespace simrun
