#include "sim/sweep/errands.hpp"

#include <fmt/core.h>

#include "sim/mpi/shared_searcher.hpp"
#include "sim/sweep/conversation.hpp"
#include "sim/sweep/crew.hpp"
#include "sim/sweep/notices.hpp"

namespace simrun {
namespace {

constexpr double kSecondsBetweenReports = 0.1;

struct RankDevice {
  std::unique_ptr<Device> device;
  std::string description;
  Failure failure;
};

RankDevice open_rank_device(const Ranks& ranks, const HardwareWish& wish, const Workload& workload) {
  try {
    const Site site = choose_sites(wish, workload, ranks.share()).front();
    return {site.whole.open(), site.description()};
  } catch (...) {
    return {.failure = Failure::current(ranks.rank())};
  }
}

// The searches go down a tree, which must be whole: so all say first whether they can take part.
void join_searches(Ranks& ranks, Message& errand, const std::function<bool()>& signalled) {
  HardwareWish wish;
  Workload workload;
  errand.take(wish.device, wish.threads, wish.memory_limit, workload);
  const RankDevice opened = open_rank_device(ranks, wish, workload);
  Message reply;
  opened.failure.write(reply.put(opened.description));
  ranks.send(0, reply);
  if (ranks.receive(0).take<bool>()) serve_searches(ranks, *opened.device, signalled);
}

void work_for_rank_0(Ranks& ranks, Crew& crew, const std::function<bool()>& signalled) {
  RankReport report{.description = crew.description()};
  RankOrder order;
  for (Stopwatch since_report;; report.rows = crew.collect(std::chrono::milliseconds(2))) {
    report.signalled = signalled();
    report.failure = crew.failure();
    if (report.signalled || order.stop) crew.stop();
    report.appetite = order.no_more ? 0 : crew.appetite();
    report.last = (order.no_more || order.stop) && crew.idle();
    // Asked again, since a worker may have failed in between.
    if (report.last) report.failure = crew.failure();
    if (!report.last && report.rows.empty() && report.appetite == 0 &&
        since_report.seconds() < kSecondsBetweenReports) {
      continue;
    }
    ranks.send(0, report.message());
    if (report.last) return;
    order = RankOrder::read(ranks.receive(0));
    crew.add(order.runs);
    report.description.clear();
    since_report = {};
  }
}

void join_sweep(Ranks& ranks, Message& errand, const ModelFinderMaker& make_finder, const Notify& notify,
                const std::function<bool()>& signalled) {
  const Assignment assignment = Assignment::read(errand);
  const SweepTables tables(assignment.header);
  InputCache inputs(notify);
  const SweepJob job{tables, SweepLayout(assignment.dir), make_sweep_finder(make_finder, tables.plan()), inputs,
                     notify};
  std::optional<Crew> crew;
  try {
    // A rank that cannot see the files would otherwise take run after run, and fail them all.
    if (!std::filesystem::is_directory(assignment.dir)) {
      throw std::runtime_error(assignment.dir + " is not on a file system that all ranks share");
    }
    inputs.expect(assignment.header.input_files());
    job.prepare(0);
    crew.emplace(job, assignment.workload, ranks.share(), ranks.rank());
  } catch (...) {
    ranks.send(0, RankReport{.last = true, .failure = Failure::current(ranks.rank())}.message());
    return;
  }
  work_for_rank_0(ranks, *crew, signalled);
}

}  // namespace

void serve_errands(Ranks& ranks, const ModelFinderMaker& make_finder, const Notify& notify,
                   const std::function<bool()>& signalled) {
  try {
    for (;;) {
      Message errand = ranks.receive(0);
      const auto kind = errand.take<Errand>();
      if (kind == Errand::kLeave) return;
      if (kind == Errand::kSearch) join_searches(ranks, errand, signalled);
      if (kind == Errand::kSweep) join_sweep(ranks, errand, make_finder, without_repeats(notify), signalled);
    }
  } catch (...) {
    ranks.abort(Failure::current().reason);
  }
}

void dismiss_ranks(Ranks& ranks) {
  for (int rank = 1; rank < ranks.count(); ++rank) ranks.send(rank, Message().put(Errand::kLeave));
}

SharedSearches::SharedSearches(Ranks& ranks, const Scenario& scenario, const Inputs& inputs, const Notify& inform) {
  const HardwareWish wish = HardwareWish::of(scenario.config);
  const Workload workload = Workload::of(scenario, inputs, true);
  Message errand;
  errand.put(Errand::kSearch, wish.device, wish.threads, wish.memory_limit, workload);
  for (int rank = 1; rank < ranks.count(); ++rank) ranks.send(rank, errand);

  RankDevice own = open_rank_device(ranks, wish, workload);
  std::vector<std::string> descriptions{own.description};
  for (int rank = 1; rank < ranks.count(); ++rank) {
    Message reply = ranks.receive(rank);
    descriptions.push_back(reply.take<std::string>());
    if (!own.failure) own.failure = Failure::read(reply);
  }
  for (int rank = 1; rank < ranks.count(); ++rank) ranks.send(rank, Message().put(!own.failure));
  own.failure.throw_if_any();
  try {
    device_ = std::move(own.device);
    router_.emplace(*device_, make_shared_searcher(ranks, *device_, signalled_));
  } catch (...) {
    ranks.abort(Failure::current().reason);
  }
  for (int rank = 0; rank < ranks.count(); ++rank) inform(fmt::format("rank {}: {}", rank, descriptions[rank]));
}

}  // namespace simrun
