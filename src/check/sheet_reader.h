#pragma once

#include "check/column_profile.h"
#include "check/form_repairs.h"
#include "compute/thread_pool.h"

namespace askance::checking {

// Learns each column of a table by itself, and then judges the cells of any part of it so.
class SheetReader {
 public:
  // Returns the normal rows and then the sample's.
  Sheet learn(const Table& sample, const std::optional<Table>& normal, const ModelOptions& options,
              ThreadPool& pool);
  Sheet read(const Table& part, ThreadPool& pool) const;

  const Profiles& profiles() const { return profiles_; }
  // The share of the table's cells that are plainly wrong. The more there are, the more readily
  // other oddities are taken for slips.
  double dirt() const { return dirt_; }

 private:
  bool named_ = true;
  // In the sample, of the columns that are checked.
  std::vector<Index> positions_;
  Profiles profiles_;
  std::vector<FormRepairs> forms_;
  double dirt_ = 0;
};

}  // namespace askance::checking
