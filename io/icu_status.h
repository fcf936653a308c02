#pragma once

#include <unicode/errorcode.h>
#include <string>

#include "espalier/error.h"

namespace espalier {

/// An ICU error code whose `assertSuccess()` throws Error.
class IcuStatus : public icu::ErrorCode {
 protected:
  void handleFailure() const override { throw Error(std::string("ICU failed: ") + errorName()); }
};

}  // namespace espalier
