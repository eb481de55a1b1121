#pragma once

#include "models/inputs/target_encoding.h"
#include "table/scaling.h"

namespace askance {

struct InputRecipe {
  // With fewer levels, one-hot features say all there is, and a new level is too rare to learn.
  Index min_levels = 8;
  // The embedding of a rarer level could only memorise its rows.
  Index min_embedded_rows = 8;
  // Each step of training updates every embedding.
  Index max_embedded = 1024;
  // The rarer words count through the target encoding alone.
  Index max_embedded_words = 256;
};

// From the cells of a `WordedTable` to inputs. The features are the feature map's, scaled; then the
// hour, the weekday and the day of the year of each time, which trees can cut; then the encodings.
class InputMap {
 public:
  InputMap() = default;
  // The map comes from `FeatureMap::with_tokens`, and must outlive this.
  InputMap(const FeatureMap& map, const Table& table, Index classes, const InputRecipe& recipe,
           Random random, ThreadPool& pool);

  const InputShape& shape() const { return shape_; }

  // The training rows. `weights` is empty or positive, and `keys` come from `group_keys`. It also
  // learns the encodings that new rows get, from all of these.
  Examples learn(const Table& table, std::span<const float> target, std::span<const double> weights,
                 std::vector<uint64_t> keys, ThreadPool& pool);

  // In scratch memory.
  Inputs<float> encode(In<double> cells) const { return encode(cells, map_->encode<float>(cells)); }
  // The same, given what the feature map makes of the cells.
  Inputs<float> encode(In<double> cells, In<float> mapped) const;

  void serialize(const Node& node, const FeatureMap& map);

 private:
  struct Source {
    Index column = 0;  // among the used ones
    bool words = false;
    Index embedded = 0;
    TargetEncoding encoding;
  };

  void lay_out();
  // With encodings of zero.
  Inputs<float> encode_plain(In<double> cells, In<float> mapped) const;

  const FeatureMap* map_ = nullptr;
  Scaling<float> scaling_;
  bool has_calendar_ = true;
  std::vector<Source> sources_;
  InputShape shape_;
};

}  // namespace askance
