#include "methods.h"

namespace askance::python {

void bind_check(nb::module_& /*module*/) {}

}  // namespace askance::python
