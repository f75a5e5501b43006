// Overload failures, after Motter and Lai (2002). One failure shifts paths onto others, which fail in turn where their
// load outgrows their capacity.
#include "sim/model/model.hpp"

namespace simrun::models {

struct Cascade {
  enum class Target { nodes, edges };
  static constexpr Index kHighestLoad = 0, kRandom = 1;  // the trigger's keywords
  static constexpr double kDefaultTolerance = 0.2;
  static constexpr double kRounding = 1e-9;  // loads that differ by a smaller share are equal
  static constexpr std::int64_t kNever = -1;

  template <class Entity>
  struct Parts {
    Named<Entity> trigger;
    Field<Entity, double> capacity;  // as given, or else the load at step 0
    Field<Entity, std::int64_t> failed_at;
  };

  double tolerance;
  Target target;
  bool capacity_is_given, loads_are_noisy;
  bool has_tolerance;  // settled at step 0, so that a run that branches may change only how much
  Parts<Node> nodes;   // only the target's parts are declared
  Parts<Edge> edges;
  ArrayField<std::int64_t> failed_at_by_edge_id;  // an edge's own fields leave with it
  Offset failed;
  Index largest_component;

  void declare(Declaration& model) {
    model.describe("One failure shifts load onto others, which fail in turn (after Motter and Lai, 2002).");
    model.parameter(tolerance, "tolerance", kDefaultTolerance, "spare capacity, as a share of the first load")
        .at_least(0);
    model.choice(target, "target", {"nodes", "edges"}, "what fails");
    if (target == Target::nodes) {
      declare_parts(model, nodes);
    } else {
      declare_parts(model, edges);
      model.field(failed_at_by_edge_id, "failed_at_by_edge_id");
    }
    model.state(has_tolerance, "has_tolerance");
    model.metric(failed, "failed", "how many fail in this step");
    model.metric(largest_component, "largest_component", "in nodes, of the graph routed on");
    model.prefer("destinations.type", "all");
    model.prefer("routing.ties", "split");
    loads_are_noisy = model.ties() == Ties::random || model.pairs_are_resampled();
  }

  template <class Entity>
  void declare_parts(Declaration& model, Parts<Entity>& parts) {
    model.list(parts.trigger, "trigger", "what fails first; an edge is [from, to]", {"highest_load", "random"});
    const std::string attribute = model.text("capacity", "", "an attribute to take in place of (1 + tolerance) x load");
    capacity_is_given = !attribute.empty();
    auto capacity = model.field(parts.capacity, "capacity").internal();
    if (capacity_is_given) capacity.from_attribute(attribute);
    model.field(parts.failed_at, "failed_at", "the step at which it failed; -1: never").initially(kNever);
  }

  void prepare(Step& step) {
    if (loads_are_noisy) step.warn("cascade: paths or pairs are drawn anew as the run goes, so chance alone overloads");
    if (capacity_is_given && tolerance != kDefaultTolerance)
      step.warn("cascade: with 'capacity', 'tolerance' is unused");
    if (target == Target::nodes) return;
    step.require(!step.edges().empty(), "needs a graph with edges for 'target: edges'");
    step.resize(failed_at_by_edge_id, step.edges().size());
  }

  void update(Step& step) {
    const bool starts = step.number() == 0;
    if (starts) has_tolerance = !capacity_is_given;
    if (has_tolerance == capacity_is_given) step.warn("cascade: capacities are those of the run that this starts from");
    if (target == Target::nodes) {
      failed = starts ? start(step, step.nodes(), step.nodes(nodes.trigger), nodes) : spread(step, step.nodes(), nodes);
    } else {
      failed = starts ? start(step, step.edges(), step.edges(edges.trigger), edges) : spread(step, step.edges(), edges);
      step.edges().each(SIMRUN_RULE(Edge edge) { failed_at_by_edge_id[edge.id()] = edges.failed_at[edge]; });
    }
    largest_component = step.largest_component();
    if (failed == 0 && !starts) step.stop();
  }

  void record(const Step& step) const {
    if (target == Target::nodes) return;
    step.write_column("by_edge_id", "failed_at", step.numbers(failed_at_by_edge_id.size()), failed_at_by_edge_id);
  }

  // This and spread() return how many fail.
  template <class Entity>
  Offset start(const Step& step, const Entities<Entity>& all, Entities<Entity> triggers, Parts<Entity> parts) const {
    if (!capacity_is_given) all.each(SIMRUN_RULE(Entity part) { parts.capacity[part] = part.load(); });
    if (parts.trigger.keyword() == kHighestLoad) {
      const double highest = all.max(SIMRUN_RULE(Entity part) { return part.load(); });
      triggers = all.where(SIMRUN_RULE(Entity part) { return part.load() >= highest * (1 - kRounding); }).first(1);
    } else if (parts.trigger.keyword() == kRandom) {
      const Offset drawn = step.random("trigger").below(all.size());
      triggers = all.where(SIMRUN_RULE(Entity part) { return part.index() == drawn; });
    }
    triggers.each(SIMRUN_RULE(Entity part) {
      parts.failed_at[part] = 0;
      part.remove();
    });
    return triggers.size();
  }

  template <class Entity>
  Offset spread(const Step& step, const Entities<Entity>& all, Parts<Entity> parts) const {
    const std::int64_t now = step.number();
    const double factor = has_tolerance ? 1 + tolerance : 1;
    return all.count(SIMRUN_RULE(Entity part) {
      const double capacity = factor * parts.capacity[part];
      if (parts.failed_at[part] != kNever || part.load() <= capacity * (1 + kRounding)) return false;
      parts.failed_at[part] = now;
      part.remove();
      return true;
    });
  }
};

}  // namespace simrun::models

SIMRUN_MODEL(simrun::models::Cascade, "cascade")
