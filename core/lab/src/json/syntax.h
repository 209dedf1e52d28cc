#pragma once

#include <string>
#include <string_view>

namespace taut::lab {

/// Throws an `InputError`, which names the line, unless `text` is UTF-8 JSON within the limits on
/// size and nesting and with no key repeated. It builds nothing, so it refuses quickly.
void check_syntax(std::string_view text, const std::string& name);

} // namespace taut::lab
