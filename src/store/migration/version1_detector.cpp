#include <cmath>

#include "store/migration/version1.h"

// A Detector of version 1 is one with a single view, the encoder, on linearly scaled columns. A
// cell of a kind that training never had added 2 exp(far_score) to the exponential of the score,
// which is a verdict on the most extreme cell where only such cells have any surprisal.
namespace askance::version1 {
namespace {

constexpr float kNovel = 40;
constexpr Index kViews = 7;
constexpr Index kEncoderView = 0;
constexpr Index kExtremeCellView = 3;

// Appends to a `Node::list`.
class List {
 public:
  List(const Node& parent, const std::string& name) : node_(parent.add(name)) {
    node_.set("count", count_);
  }
  Index size() const { return count_; }
  Node add() {
    node_.set("count", ++count_);
    return node_.add(std::to_string(count_ - 1));
  }

 private:
  Node node_;
  Index count_ = 0;
};

void add_empty_list(const Node& parent, const std::string& name) {
  parent.add(name).set("count", Index{0});
}

void set_floats(const Node& node, const std::string& name, std::vector<float> values) {
  node.writer().floats(name, values);
}

class Columns {
 public:
  Columns(const Node& table, const Node& model, const Node& encoder, const Node& cells)
      : rows_(table.get<Index>("rows")),
        encoder_(encoder),
        variables_(model, "variables"),
        marginals_(cells, "marginals") {
    std::vector<Node> used = table.items("columns");
    std::erase_if(used,
                  [](const Node& column) { return !column.get<std::string>("left_out").empty(); });
    const auto lone = [&](const char* name) {
      return std::ranges::count_if(used, [&](const Node& column) {
        return column.has(name) && column.get<Index>(name) == 1;
      });
    };
    watches_missing_ = is_seldom(lone("gaps"));
    watches_constants_ = is_seldom(lone("differing"));
    for (const Node& column : used) {
      column.get<std::string>("kind") == "category" ? add_category(column) : add_values(column);
      ++column_;
    }
  }

 private:
  // A kind of cell was watched only if training rows seldom had one of their own.
  bool is_seldom(Index rows) const {
    return rows <= 1 || static_cast<double>(rows) <= 0.005 * static_cast<double>(rows_);
  }

  // Returns the variable and its marginal.
  std::pair<Node, Node> add(const Node& column, const std::string& kind,
                            std::vector<float> of_levels = {}) {
    const Node variable = variables_.add();
    variable.set("kind", kind);
    variable.set("column", column_);
    variable.set("judged", false);
    variable.set("in_encoder", true);
    const float missing = watches_missing_ && column.get<Index>("gaps") == 0 ? kNovel : 0;
    of_levels.insert(of_levels.begin(), {missing, kNovel});
    const Node marginal = marginals_.add();
    set_floats(marginal, "surprisals", of_levels);
    return {variable, marginal};
  }

  void add_category(const Node& column) {
    const auto counts = column.get<std::vector<Index>>("counts");
    std::vector<float> surprisals(counts.size() + 1);
    std::vector<float> commonness(surprisals.size());
    surprisals.back() = is_seldom(std::ranges::count(counts, 1)) ? kNovel : 0;
    for (size_t level = 0; level < counts.size(); ++level)
      commonness[level] =
          static_cast<float>(0.5 * std::log1p(counts[level]) / std::log1p(counts[0]));
    set_floats(encoder_, sentence("commonness", variables_.size()), commonness);
    add(column, "level", surprisals).first.set("levels", std::ssize(counts));
  }

  void add_values(const Node& column) {
    const bool is_time = column.get<std::string>("kind") == "time";
    const bool constant = column.get<Index>("differing") == 0;
    const float change = watches_constants_ ? kNovel : 0;
    const auto centre = column.get<double>("centre");
    if (constant && !is_time)
      return add(column, "change", {0, change, change}).first.set("constant", centre);
    const auto [variable, marginal] = add(column, is_time ? "time" : "number");
    const Node scale = variable.add("scale");
    scale.set("origin", centre);
    scale.set("width", column.get<double>("scale"));
    scale.set("curved", false);
    scale.set("centre", 0.0);
    scale.set("unit", 1.0);
    if (!is_time) return;
    if (constant) set_floats(marginal, "tails", {0, 0, 1e6, change, 0, 1e6, change, 0});
    const auto highest = column.get<double>("highest");
    variable.set("latest", highest);
    variable.set("grace", std::max(5 * 365.25 * 86400, highest - column.get<double>("lowest")));
    for (const double period : column.get<std::vector<double>>("cycles"))
      add(column, "phase").first.set("period", period);
  }

  Index rows_;
  Node encoder_;
  List variables_;
  List marginals_;
  Index column_ = 0;
  bool watches_missing_ = false;
  bool watches_constants_ = false;
};

void add_pooling(const Node& pooling, double far_score) {
  List scales(pooling, "scales");
  for (Index view = 0; view < kViews; ++view) {
    const Node identity = scales.add();
    for (const char* knots : {"from", "to"}) identity.set(knots, std::vector<double>{0});
    identity.set("slope", 1.0);
    identity.set("curvature", 0.0);
  }
  List verdicts(pooling, "verdicts");
  for (const auto& [view, offset] :
       {std::pair(kEncoderView, 0.0), {kExtremeCellView, std::log(2.0) + far_score - kNovel}}) {
    std::vector<double> weights(kViews);
    weights[view] = 1;
    const Node verdict = verdicts.add();
    verdict.set("weights", weights);
    verdict.set("offset", offset);
  }
}

void add_tail(const Node& calibrator) {
  const auto scores = calibrator.get<std::vector<double>>("scores");
  require(!scores.empty(), "the model file is damaged: it has no calibration");
  const auto quantile = [&](double level) {
    return scores[static_cast<size_t>(level * static_cast<double>(scores.size() - 1))];
  };
  calibrator.set("tail_share", 0.1);
  calibrator.set("knee", quantile(0.9));
  calibrator.set("decay", std::max((quantile(0.9) - quantile(0.5)) / std::log(5.0), 0.3));
}

}  // namespace

void migrate_encoder(const Node& encoder) {
  for (const Node& group : encoder.items("groups")) {
    group.move("cells", group, "centres");
    group.set("local_points",
              group.checked_shape<float>("centres", -1, -1).first > 1 ? Index{128} : Index{256});
    group.set("change_distance", 2.0);
    group.set("jitter", 1e-5);
  }
}

void migrate_detector(const Node& root) {
  const Node table = root.child("table");
  const Node model = root.child("model");
  const Node options = root.child("options");
  options.set("effort", std::string("fast"));
  migrate_calibration(model, "calibration");
  if (options.get<bool>("contaminated")) add_tail(model.child("calibration"));

  const Node views = model.add("views");
  const Node encoder = views.add("encoder");
  migrate_encoder(model);
  model.move("groups", encoder.add("local"), "groups");
  add_empty_list(encoder.add("robust"), "groups");
  table.move("imputer", encoder, "imputer");
  table.add("imputer").set("rows_a_donor", Index{0});
  model.move("explainer", encoder, "explainer");
  const Node explainer = encoder.child("explainer");
  explainer.move("voids", explainer, "support_distances");
  explainer.set("support_weight", 4.0);
  explainer.set("held_weight", 30.0);
  explainer.set("partner_share", 0.9);

  const Node cells = views.add("cells");
  cells.set("unprecedented", double{kNovel});
  const Columns columns(table, model, encoder, cells);
  views.add("neighbours").set("neighbours", Index{0});
  const Node conditional = views.add("conditional");
  for (const char* name : {"binnings", "forests"}) add_empty_list(conditional, name);
  add_pooling(model.add("pooling"), model.get<double>("far_score"));
  model.add("feedback").set("sizes", std::vector<Index>());
  model.add("later").set("column", Index{-1});
}

}  // namespace askance::version1
