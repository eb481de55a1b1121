#include "methods.h"

namespace askance::python {

void bind_cross_fitting(nb::module_& /*module*/) {}

}  // namespace askance::python
