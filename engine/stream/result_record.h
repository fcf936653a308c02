#pragma once

#include "engine/stream/requests.h"
#include "espalier/parser.h"

namespace espalier {

/// The record that answers `request`, with the request's own keys kept. It has the key
/// `alternatives` only if `with_alternatives`.
Json result_record(const Request& request, const Outcome& outcome, bool with_alternatives);

}  // namespace espalier
