#include "sim/sweep/crew.hpp"

#include <algorithm>

namespace simrun {

Crew::Crew(const SweepJob& job, const Workload& workload, MachineShare share, int rank)
    : job_(job), share_(share), rank_(rank) {
  if (job.hardware_varies()) {
    teams_.emplace_back(Site{});
    description_.emplace_back("as each run asks, one run at a time");
  } else {
    for (const Site& site : choose_sites(job.wish(), workload, share)) {
      teams_.emplace_back(site);
      description_.push_back(site.description());
    }
  }
  try {
    for (Team& team : teams_) {
      for (int worker = 0; worker < team.site.workers; ++worker) {
        threads_.emplace_back([this, &team, worker] { work(team, worker); });
      }
    }
  } catch (...) {
    stop();
    throw;
  }
}

Crew::~Crew() { stop(); }

void Crew::add(std::span<const std::int64_t> runs) {
  const std::lock_guard lock(mutex_);
  if (stopping_ || runs.empty()) return;
  queue_.insert(queue_.end(), runs.begin(), runs.end());
  work_arrived_.notify_all();
}

std::int64_t Crew::appetite() {
  constexpr double kSecondsInStock = 0.05;
  const std::lock_guard lock(mutex_);
  const double workers = static_cast<double>(threads_.size());
  const auto wanted = static_cast<std::int64_t>(workers * (1 + kSecondsInStock / std::max(recent_seconds_, 1e-3)));
  return stopping_ ? 0 : std::max<std::int64_t>(0, wanted - under_way_ - std::ssize(queue_));
}

std::vector<SweepRow> Crew::collect(std::chrono::milliseconds wait) {
  std::unique_lock lock(mutex_);
  work_done_.wait_for(lock, wait, [&] { return !rows_.empty() && queue_.empty() && under_way_ == 0; });
  return std::exchange(rows_, {});
}

bool Crew::idle() {
  const std::lock_guard lock(mutex_);
  return queue_.empty() && under_way_ == 0 && rows_.empty();
}

void Crew::stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  queue_.clear();
  work_arrived_.notify_all();
}

Failure Crew::failure() {
  const std::lock_guard lock(mutex_);
  return failure_;
}

std::optional<std::int64_t> Crew::take_run() {
  std::unique_lock lock(mutex_);
  work_arrived_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
  if (stopping_) return std::nullopt;
  ++under_way_;
  const std::int64_t run = queue_.front();
  queue_.pop_front();
  return run;
}

void Crew::work(Team& team, int worker) {
  while (const std::optional<std::int64_t> run = take_run()) {
    const Stopwatch taken;
    SweepRow row;
    Failure failure;
    try {
      row = perform(team, worker, *run);
    } catch (...) {
      failure = Failure::current(rank_);
      stop();
    }
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = failure;
    if (row.status != SweepRow::Status::kMissing) rows_.push_back(std::move(row));
    // Quick to rise and slow to fall, so that a few short runs among long ones fill no queue.
    const double seconds = taken.seconds();
    recent_seconds_ = std::isinf(recent_seconds_) ? seconds : std::max(seconds, 0.8 * recent_seconds_);
    if (--under_way_ == 0 && queue_.empty()) work_done_.notify_one();
  }
  // A GPU's memory is freed by a thread that drives that GPU.
  const std::shared_lock sharing(team.memory);
  team.benches[worker].reset();
}

SweepRow Crew::perform(Team& team, int worker, std::int64_t run) {
  std::optional<Workbench>& bench = team.benches[worker];
  SweepRow row{.run = run};
  Failure failure;
  {
    std::unique_lock entering(team.turnstile);
    const std::shared_lock sharing(team.memory);
    entering.unlock();
    failure = attempt(team.site.part(worker), bench, row);
  }
  // Whether a run succeeds must not depend on how many go beside it.
  if (failure.kind == Failure::Kind::kMemory && team.site.workers > 1) {
    const std::scoped_lock alone(team.turnstile);
    const std::unique_lock all_memory(team.memory);
    for (std::optional<Workbench>& any : team.benches) any.reset();
    row = {.run = run, .has_checkpoint = row.has_checkpoint};
    failure = attempt(team.site.whole, bench, row);
    bench.reset();
  }
  if (failure) {
    row.status = SweepRow::Status::kFailed;
    row.error = failure.reason;
  }
  return row;
}

// Returns the failure of the run, and throws that of the device.
Failure Crew::attempt(const Placement& placement, std::optional<Workbench>& bench, SweepRow& row) {
  if (stopping_) return {};
  if (!bench && !job_.hardware_varies()) bench.emplace(placement);
  try {
    const SweepJob::Run run = job_.prepare(row.run);
    if (job_.hardware_varies()) {
      bench.reset();
      const Workload workload = Workload::of(run.scenario, run.inputs, job_.tables.plan().snapshots());
      bench.emplace(choose_sites(HardwareWish::of(run.scenario.config), workload, share_).front().whole);
    }
    job_.perform(
        run, *bench, [this] { return stopping_.load(); }, row);
    return {};
  } catch (...) {
    Failure failure = Failure::current();
    // After an illegal access a GPU refuses all work for as long as the process lives.
    if (bench) bench->device->synchronize();
    return failure;
  }
}

}  // namespace simrun
