#include "models/detector/variables.h"

#include "askance/limits.h"
#include "store/archive.h"

namespace askance {
namespace {

using Kind = Variable::Kind;

constexpr double kDay = 86400;
// New rows are usually later than the training rows. That alone is not strange for this long, or
// for as long as the training rows span.
constexpr double kGrace = 5 * 365.25 * kDay;
// Time itself, its place in three cycles, the hour, the weekday, an interval and being missing.
constexpr Index kMaxVariablesAColumn = 8;

std::vector<double> differences(std::span<const double> cells, std::span<const double> others) {
  std::vector<double> out(cells.size());
  std::ranges::transform(cells, others, out.begin(), std::minus());
  return out;
}

// The last time, but for any that lie far beyond the rest.
double latest_of(std::span<const double> times) {
  std::vector<double> sorted;
  std::ranges::copy_if(times, std::back_inserter(sorted), [](double t) { return !std::isnan(t); });
  if (sorted.empty()) return 0;
  std::ranges::sort(sorted);
  const double late = sorted[(sorted.size() - 1) * 19 / 20];
  return *(std::ranges::upper_bound(sorted, 2 * late - sorted[(sorted.size() - 1) / 2]) - 1);
}

// A time's position is context only, since every new row has a new one. What can be strange is its
// hour, its weekday and how long it is since the table's main time.
void describe_time(std::vector<Variable>& out, const ColumnModel& model, Index u, In<double> cells,
                   Index reference, double trimmed_share) {
  const double latest = latest_of(cells.span(u));
  out.push_back({.kind = Kind::kTime,
                 .column = u,
                 .judged = false,
                 .in_encoder = false,
                 .scale = NormalisingScale(cells.span(u)),
                 .latest = latest,
                 .grace = std::max(kGrace, latest - model.lowest)});
  for (const double period : model.cycles) {
    out.push_back({.kind = Kind::kPhase, .column = u, .judged = false, .period = period});
    if (period > 7 * kDay) continue;
    out.push_back({.kind = Kind::kCalendar,
                   .column = u,
                   .levels = period == kDay ? 24 : 7,
                   .in_encoder = false,
                   .period = period});
  }
  if (u == reference) return;
  out.push_back(
      {.kind = Kind::kInterval,
       .column = u,
       .scale = NormalisingScale(differences(cells.span(u), cells.span(reference)), trimmed_share),
       .other = reference});
}

std::vector<Variable> describe(const ColumnModel& model, Index u, In<double> cells, Index reference,
                               double trimmed_share) {
  std::vector<Variable> out;
  if (model.is_category()) {
    out.push_back({.kind = Kind::kLevel, .column = u, .levels = std::ssize(model.levels)});
  } else if (model.kind == ColumnKind::kTime) {
    describe_time(out, model, u, cells, reference, trimmed_share);
  } else if (model.is_constant()) {
    out.push_back({.kind = Kind::kChange, .column = u, .levels = 2, .constant = model.centre});
  } else {
    out.push_back({.column = u, .scale = NormalisingScale(cells.span(u), trimmed_share)});
  }
  if (model.gaps > 0)
    out.push_back({.kind = Kind::kMissing, .column = u, .levels = 2, .in_encoder = false});
  return out;
}

double phase_of(double time, double period) {
  return std::min(time / period - std::floor(time / period), 0.9999999);
}

}  // namespace

void Variable::compute(View<float> out, In<double> cells) const {
  const std::span<const double> own = cells.span(column);
  const auto set = [&](const auto& value_of) {
    std::ranges::transform(own, out[0], [&](double cell) {
      return static_cast<float>(std::isnan(cell) ? cell : value_of(cell));
    });
  };
  switch (kind) {
    case Kind::kNumber: return scale.apply(out, own.data());
    case Kind::kLevel: return set([](double level) { return level; });
    case Kind::kChange:
      return set(
          [&](double x) { return x == constant || x == static_cast<float>(constant) ? 0 : 1; });
    case Kind::kTime: {
      std::vector<double> times(own.begin(), own.end());
      for (double& time : times) time = time > latest ? std::max(latest, time - grace) : time;
      return scale.apply(out, times.data());
    }
    case Kind::kPhase: return set([&](double time) { return phase_of(time, period); });
    case Kind::kCalendar:
      return set([&](double time) {
        // The second keeps rounding from putting midnight in the day before.
        return std::floor(phase_of(time + 1, period) * static_cast<double>(levels));
      });
    case Kind::kInterval: return scale.apply(out, differences(own, cells.span(other)).data());
    case Kind::kMissing:
      std::ranges::transform(own, out[0], [](double x) { return std::isnan(x) ? 1.F : 0.F; });
  }
}

double Variable::restore(double value, In<double> cells, Index i) const {
  switch (kind) {
    case Kind::kLevel: return value < static_cast<double>(levels) ? value : 0;
    case Kind::kChange: return constant;
    case Kind::kInterval: return cells[other][i] + scale.restore(value);
    case Kind::kCalendar: {
      // The nearest time that has that hour or weekday
      const double step = period / static_cast<double>(levels);
      const double own = std::floor(phase_of(cells[column][i] + 1, period) * period / step);
      return cells[column][i] + std::remainder((value - own) * step, period);
    }
    default: return scale.restore(value);
  }
}

void Variable::serialize(const Node& node, Index columns) {
  node.choice("kind", kind,
              {"number", "level", "change", "time", "phase", "calendar", "interval", "missing"});
  node.bounded("column", column, 0, columns - 1);
  node.field("judged", judged);
  node.field("in_encoder", in_encoder);
  if (kind == Kind::kNumber || kind == Kind::kTime || kind == Kind::kInterval)
    scale.serialize(node.child("scale"));
  if (kind == Kind::kLevel || kind == Kind::kCalendar)
    node.bounded("levels", levels, 1, limits::kCategoryLevels);
  if (kind == Kind::kPhase || kind == Kind::kCalendar) node.bounded("period", period, 1, 1e300);
  if (kind == Kind::kInterval) node.bounded("other", other, 0, columns - 1);
  if (kind == Kind::kChange) node.field("constant", constant);
  if (node.loading() && (kind == Kind::kChange || kind == Kind::kMissing)) levels = 2;
  if (kind != Kind::kTime) return;
  node.field("latest", latest);
  node.field("grace", grace);
}

Variables::Variables(const Schema& schema, In<double> cells, Index ordering, double trimmed_share,
                     ThreadPool& pool) {
  for (Index u = 0; u < cells.rows && ordering < 0; ++u) {
    if (schema.used_column(u).kind == ColumnKind::kTime) ordering = u;
  }
  std::vector<std::vector<Variable>> parts(cells.rows);
  pool.for_each(cells.rows, [&](Index u) {
    parts[u] = describe(schema.used_column(u), u, cells, ordering, trimmed_share);
  });
  for (const std::vector<Variable>& part : parts) all_.insert(all_.end(), part.begin(), part.end());
}

const Variable& Variables::first_of(Index column) const {
  return *std::ranges::lower_bound(all_, column, {}, &Variable::column);
}

std::vector<ColumnRole> Variables::roles() const {
  std::vector<ColumnRole> roles;
  roles.reserve(all_.size());
  for (const Variable& variable : all_)
    roles.push_back({variable.levels, variable.column, variable.judged});
  return roles;
}

void Variables::compute(View<float> out, In<double> cells) const {
  for (Index v = 0; v < size(); ++v) {
    all_[v].compute(out.row(v), cells);
    const double* own = cells[all_[v].column];
    if (!is_first(v) || std::count_if(own, own + cells.cols, is_unreadable) == 0) continue;
    for (Index i = 0; i < cells.cols; ++i) {
      if (is_unreadable(own[i])) out[v][i] = kUnreadableValue;
    }
  }
}

void Variables::hide_lone_levels(View<float> values, const Schema& schema,
                                 std::span<const uint64_t> groups) const {
  struct Seen {
    Index rows = 0;  // in the first group that has the level
    uint64_t group = 0;
  };
  for (Index v = 0; v < size(); ++v) {
    if (all_[v].kind != Kind::kLevel) continue;
    std::vector<Seen> seen(all_[v].levels + 1);
    for (Index i = 0; i < values.cols; ++i) {
      if (std::isnan(values[v][i])) continue;
      Seen& level = seen[static_cast<size_t>(values[v][i])];
      if (level.rows == 0 || level.group == groups[i]) level = {level.rows + 1, groups[i]};
    }
    const std::vector<Index>& counts = schema.used_column(all_[v].column).counts;
    const auto unseen = static_cast<float>(all_[v].levels);
    for (float& level : values.span(v)) {
      if (level < unseen &&
          seen[static_cast<size_t>(level)].rows == counts[static_cast<size_t>(level)])
        level = unseen;
    }
  }
}

void Variables::serialize(const Node& node, const Schema& schema) {
  const Index used = schema.used_count();
  node.list("variables", all_, kMaxVariablesAColumn * used,
            [&](const Node& item, Variable& variable) { variable.serialize(item, used); });
  Index seen = 0;
  bool sound = true;
  for (Index v = 0; v < size(); ++v) {
    const Variable& variable = all_[v];
    const ColumnModel& model = schema.used_column(variable.column);
    const bool is_level = variable.kind == Kind::kLevel;
    sound &= is_first(v) ? variable.column == seen++ && is_level == model.is_category() : !is_level;
    sound &= !is_level || variable.levels == std::ssize(model.levels);
  }
  require(sound && seen == used,
          "the model file is damaged: its variables do not match its columns");
}

}  // namespace askance
