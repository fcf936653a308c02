#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "grammar/compiled_lists.h"
#include "io/cache.h"

namespace espalier {

/// The lists that requests bring. Mostly they serve one utterance, so at first only the entries
/// that might be in it are compiled. Threads may share one.
class RequestLists {
 public:
  using Lists = std::vector<std::shared_ptr<const ValueList>>;

  /// What requests with equal lists share.
  struct Shared {
    std::atomic<std::size_t> uses = 0;
    std::mutex mutex;
    CompiledLists::Shared whole;
    /// It has no entries, but only the index of similar ones.
    std::once_flag indexed;
    std::optional<CompiledLists> similar;
  };
  using Recent = Cache<std::shared_ptr<Shared>>;

  /// `below` are the ontology's, and must outlive it and `recent`.
  RequestLists(const CompiledLists& below, Lists lists, Recent& recent);

  /// An overlay that matches in `text` just what the whole lists would. Throws InputError if `text`
  /// or an entry is not UTF-8.
  CompiledLists::Shared overlay_for(const std::string& text) const;

 private:
  CompiledLists::Shared compile(const CompiledLists::EntryFilter& is_needed) const;

  const CompiledLists& below_;
  Lists lists_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace espalier
