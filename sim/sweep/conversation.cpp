#include "sim/sweep/conversation.hpp"

namespace simrun {

Message Assignment::message() const {
  Message message;
  message.put(Errand::kSweep, dir, workload, header.config, header.overridden, header.config_folder,
              header.working_folder, header.input_paths, header.input_hashes, header.metrics, header.identity,
              std::get<std::string>(header.provenance.at("command_line")));
  return message;
}

Assignment Assignment::read(Message& message) {
  Assignment assignment;
  SweepHeader& header = assignment.header;
  message.take(assignment.dir, assignment.workload, header.config, header.overridden, header.config_folder,
               header.working_folder, header.input_paths, header.input_hashes, header.metrics, header.identity);
  header.provenance["command_line"] = message.take<std::string>();
  return assignment;
}

Message RankReport::message() const {
  Message message;
  failure.write(message);
  message.put(description, appetite, signalled, last, rows.size());
  for (const SweepRow& row : rows) {
    message.put(row.run, row.status, row.steps, row.state_hash, row.error, row.series, row.has_checkpoint);
  }
  return message;
}

RankReport RankReport::read(Message message) {
  RankReport report{.failure = Failure::read(message)};
  message.take(report.description, report.appetite, report.signalled, report.last);
  report.rows.resize(message.take<std::size_t>());
  for (SweepRow& row : report.rows) {
    message.take(row.run, row.status, row.steps, row.state_hash, row.error, row.series, row.has_checkpoint);
  }
  return report;
}

Message RankOrder::message() const { return std::move(Message().put(runs, no_more, stop)); }

RankOrder RankOrder::read(Message message) {
  RankOrder order;
  message.take(order.runs, order.no_more, order.stop);
  return order;
}

}  // namespace simrun
