#include "models/inputs/inputs.h"

#include "askance/limits.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kEncodedClasses = 8;

}  // namespace

Index InputShape::encodings() const {
  return classes == 0 ? 2 : std::min(classes - 1, kEncodedClasses);
}

void InputShape::serialize(const Node& node) {
  node.bounded("features", features, 1, limits::kFeatures);
  node.bounded("slots", slots, 0, limits::kFeatures);
  node.bounded("classes", classes, 0, limits::kCategoryLevels);
  node.list("columns", columns, slots, [&](const Node& item, TokenColumn& column) {
    item.bounded("first_slot", column.first_slot, 0, slots - 1);
    item.bounded("slots", column.slots, 1, slots - column.first_slot);
    item.bounded("size", column.size, 1, limits::kCategoryLevels);
    item.bounded("embedded", column.embedded, 0, column.size);
    item.bounded("first_encoding", column.first_encoding, 0, features - encodings());
    item.bounded("first_feature", column.first_feature, 0, features);
    item.bounded("width", column.width, 0, features - column.first_feature);
  });
  node.field("unseen", unseen);
  node.field("positions", positions);
  require(std::ssize(unseen) == features, "the job is damaged: its features do not add up");
  for (const Index f : positions) require_between("a time's feature", f, 0, features - 1);
}

void Examples::serialize(const Node& node) {
  shape.serialize(node.child("shape"));
  if (node.loading()) {
    const Index count = node.checked_shape<float>("rows", -1, shape.width()).first;
    rows = RowStore<float>(count, shape.width());
  }
  node.entries("rows", rows.values());
  node.field("keys", keys);
  require(rows.rows() >= 2 && std::ssize(keys) == rows.rows(),
          "the job is damaged: it has no rows");
}

}  // namespace askance
