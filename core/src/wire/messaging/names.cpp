#include "taut/topics.h"

namespace taut {

bool is_pattern(std::string_view text) {
    if (text.size() > max_topic_size) {
        return false;
    }
    char last = '/';
    for (const char next : text) {
        if (next == '/' ? last == '/' : last == '*' || (next == '*' && last != '/')) {
            return false;
        }
        last = next;
    }
    return last != '/';
}

bool is_topic(std::string_view text) {
    return is_pattern(text) && text.find('*') == std::string_view::npos;
}

} // namespace taut
