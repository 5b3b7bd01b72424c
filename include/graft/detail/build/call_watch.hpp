// Tells whether a function in a result has only given back its subject. On an owned tree, it also
// says what that function may move.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <graft/detail/build/match_state.hpp>
#include <graft/ir/detail/refuse.hpp>

namespace graft::detail {

// It is made just before the call.
template <class Ir>
class call_watch {
 public:
  GRAFT_INLINE constexpr call_watch(const auto& match, const program_shape& /*shape*/,
                                    const auto& /*step*/, std::span<const cell<Ir>> /*arguments*/)
      : ir_(match.ir()) {}

  GRAFT_INLINE static constexpr void finish(bool /*has_result*/) {}
  GRAFT_INLINE constexpr bool repeats(const subject<Ir>& root, const view_t<Ir>& made) const {
    return repeats_subject(ir_, root, made);
  }

 private:
  const Ir& ir_;
};

template <moves_nodes Ir>
class call_watch<Ir> {
 public:
  constexpr call_watch(const auto& match, const program_shape& shape, const auto& step,
                       std::span<const cell<Ir>> arguments)
      : ir_(match.ir()),
        root_type_(match.type),
        moves_arguments_(step.has_fields),
        may_repeat_(!step.has_fields ||
                    (step.checks_root && are_operands(arguments, *match.root))) {
    // Nothing could bring back what a lambda has moved, so it must have the last word.
    if (step.last && !step.checks_type && !ir_.editor->in_trial())
      ir_.editor->takeable = (std::uint64_t{1} << shape.matched_slots) - 1;
  }

  constexpr void finish(bool has_result) {
    ir_.editor->takeable = 0;
    if (!std::exchange(ir_.editor->has_taken, false)) return;
    if (!has_result) refuse_argument("graft: a lambda has declined after `take`");
    may_repeat_ = false;
  }

  constexpr bool repeats(const subject<Ir>& root, view_t<Ir> made) const {
    return may_repeat_ && (moves_arguments_ ? repeats_moved_subject(ir_, root, root_type_, made)
                                            : repeats_subject(ir_, root, made));
  }

 private:
  // The model of a `like` comes before them.
  constexpr bool are_operands(std::span<const cell<Ir>> arguments, const subject<Ir>& root) const {
    const std::size_t count = root.count(ir_);
    bool same = count <= arguments.size();
    for (std::size_t i = 0; same && i < count; ++i)
      same = arguments.last(count)[i].view == root.operand(ir_, i);
    return same;
  }

  const Ir& ir_;
  [[no_unique_address]] type_t<Ir> root_type_;
  bool moves_arguments_;
  bool may_repeat_;
};

}  // namespace graft::detail
