#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "grammar/compiled_lists.h"

namespace espalier {

/// The lists that requests bring. Mostly they serve one utterance, so at first only the entries
/// that might be in it are compiled. Threads may share one.
class RequestLists {
 public:
  using Lists = std::vector<std::shared_ptr<const ValueList>>;

  /// `below` are the ontology's, and must outlive it.
  RequestLists(const CompiledLists& below, Lists lists) : below_(below), lists_(std::move(lists)) {}

  /// An overlay that matches in `text` just what the whole lists would. Throws InputError if `text`
  /// or an entry is not UTF-8.
  CompiledLists::Shared overlay_for(const std::string& text) const;

 private:
  CompiledLists::Shared compile(const CompiledLists::EntryFilter& is_needed) const;

  const CompiledLists& below_;
  Lists lists_;
  mutable std::atomic<std::size_t> uses_ = 0;
  mutable std::mutex mutex_;
  mutable CompiledLists::Shared whole_;
};

}  // namespace espalier
