// The blocks around the statement that hoisting has reached. Each collects the statements that end
// up in it. A block's *level* is its position among them, and a name has the level of its block.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/block/detail/conditions.hpp>
#include <graft/block/properties.hpp>
#include <graft/block/rule_book.hpp>

namespace graft::block::detail {

// A list of statements has level 1, and a function 2. Level 0 is for the names of a given scope
// that are bound outside its innermost loop.
inline constexpr std::size_t list_level = 1;

class level_set {
 public:
  void add(std::size_t level) {
    words_[level / word_bits] |= std::uint64_t{1} << level % word_bits;
  }
  void add(const level_set& more) {
    for (std::size_t i = 0; i < word_count; ++i) words_[i] |= more.words_[i];
  }
  void remove(std::size_t level) {
    words_[level / word_bits] &= ~(std::uint64_t{1} << level % word_bits);
  }
  // Zero if there is none.
  std::size_t deepest() const {
    for (std::size_t i = word_count; i-- > 0;) {
      if (words_[i] != 0)
        return i * word_bits + static_cast<std::size_t>(std::bit_width(words_[i])) - 1;
    }
    return 0;
  }

 private:
  static constexpr std::size_t word_bits = 64;
  static constexpr std::size_t word_count = (list_level + max_nesting) / word_bits + 1;
  std::uint64_t words_[word_count]{};
};

// What hoisting needs to know of some code. That of a statement follows from those of its blocks.
struct code_summary {
  level_set mentioned{};
  bool safe = true;
  bool completes = true;  // it cannot fail where it stands, though elsewhere it might
  bool cheap = true;
  bool consumes = false;
  effect strongest = effect::none;

  void add(const code_summary& more) {
    mentioned.add(more.mentioned);
    safe = safe && more.safe;
    completes = completes && more.completes;
    cheap = cheap && more.cheap;
    consumes = consumes || more.consumes;
    if (more.strongest > strongest) strongest = more.strongest;
  }
};

// Nothing for the blocks of operations that the engine knows nothing of: these are closed.
template <class Ir>
std::optional<boundary> boundary_of(const Ir& ir, const statement_t<Ir>& owner) {
  if (is<ops::match>(ir, owner)) return boundary::branch;
  if (is_loop(ir, owner)) return boundary::loop;
  if (detail::is_kernel(ir, owner)) return boundary::kernel;
  return std::nullopt;
}

template <class Ir>
struct open_block {
  // A test that is bound at this level.
  template <class Test>
  struct placed {
    Test test;
    std::size_t level;
  };

  const statement_t<Ir>* owner = nullptr;
  std::size_t position = 0;  // among the owner's blocks
  std::optional<boundary> crossed{};
  match_sort sort = match_sort::ordinary;
  surroundings around{};
  std::size_t loop_level = 0;          // of the nearest loop's body; zero if there is none
  std::size_t test_level = 0;          // of the operands that decide whether it runs
  std::size_t testable_from = 0;       // the outermost level that can test whether it runs
  std::size_t certain_from = 0;        // the outermost level whose running implies that it runs
  std::optional<bool> owner_writes{};  // this and the next are worked out when first needed
  std::optional<bool> owner_starts{};
  std::optional<placed<std::optional<atom_t<Ir>>>> guard{};
  std::optional<placed<failed_cases<Ir>>> failed{};  // of the match that is open within it

  std::vector<statement_t<Ir>> statements{};
  code_summary contents{};  // of those, and of the owner's own effect
};

template <class Ir>
class open_blocks {
  using name = name_t<Ir>;
  using statement = statement_t<Ir>;
  using test = typename condition_builder<Ir>::test;

 public:
  explicit open_blocks(symbol_table<Ir>& symbols) : ir_(symbols.traits()), symbols_(symbols) {
    blocks_.resize(list_level + 1);
    open_block<Ir>& list = blocks_.back();
    list.around = symbol_access::surroundings_of(symbols_);
    list.loop_level = list.around.loop_depth != 0 ? list_level : 0;
    list.testable_from = list.certain_from = list_level;
  }

  std::size_t level() const { return blocks_.size() - 1; }
  open_block<Ir>& operator[](std::size_t at) { return blocks_[at]; }

  // Makes the symbol table say where the block at this level is.
  void look_from(std::size_t at) { symbol_access::surroundings_of(symbols_) = blocks_[at].around; }

  // Opens a block of the owner, or with no owner a function.
  GRAFT_NOINLINE void open(const statement* owner, std::size_t position, const block_t<Ir>& block) {
    if (position == 0) blocks_.back().failed.reset();
    open_block<Ir> opened{owner, position};
    opened.loop_level = blocks_.back().loop_level;
    opened.testable_from = opened.certain_from = level() + 1;
    if (owner != nullptr) enter(opened);
    opened.around = symbol_access::surroundings_of(symbols_);
    blocks_.push_back(std::move(opened));
    for (const auto& parameter : ir_.parameters(block)) {
      symbols_.declare(parameter);
      levels_.insert(ir_.bound_name(parameter), level());
    }
  }

  // Gives the block's statements, and adds what it does to the summary of its owner.
  GRAFT_NOINLINE std::vector<statement> close(const block_t<Ir>& block, code_summary& of_owner) {
    code_summary& contents = blocks_.back().contents;
    const auto mention = [&](name used) { contents.mentioned.add(level_of(used)); };
    for_each_annotated_name(ir_, ir_.parameters(block), mention);
    for (std::size_t i = 0; i < ir_.results(block).size(); ++i) {
      for_each_result_mention(ir_, block, i, mention);
    }
    contents.mentioned.remove(level());
    of_owner.add(contents);
    std::vector<statement> statements = std::move(blocks_.back().statements);
    blocks_.pop_back();
    look_from(level());
    return statements;
  }

  // The levels of the names that the statement takes from outside, but for those in its blocks.
  void add_mentions(const statement& next, code_summary& summary) const {
    for_each_own_mention(ir_, next, [&](name used) { summary.mentioned.add(level_of(used)); });
  }

  // Puts a statement at the end of the block at this level.
  void settle(statement next, std::size_t at, const code_summary& summary) {
    look_from(at);
    symbols_.define(next);
    look_from(level());
    for (const auto& binding : ir_.pattern(next)) levels_.insert(ir_.bound_name(binding), at);
    blocks_[at].contents.add(summary);
    blocks_[at].statements.push_back(std::move(next));
  }

  // A test at this level, or further out, of whether the innermost block runs. Each block's test
  // extends that of the block around it. `made` gets the statements that are new.
  test guard(std::size_t target, std::vector<statement>& made) {
    std::vector<std::size_t> places;  // for the blocks that need a new test, innermost first
    std::size_t at = level();
    for (; at > target; --at) {
      const auto& known = blocks_[at].guard;
      if (known && known->level <= target) break;
      // A second test goes as far out as it can, so that no block needs a third.
      if (known) target = blocks_[at].testable_from;
      places.push_back(target);
    }
    test runs = at > target ? blocks_[at].guard->test : std::nullopt;
    for (const std::size_t place : reversed(std::move(places))) {
      runs = extend(runs, ++at, place, made);
    }
    return runs;
  }

 private:
  std::size_t level_of(name used) const {
    if (const std::size_t* found = levels_.find(used)) return *found;
    const std::size_t loops = blocks_[list_level].around.loop_depth;
    return loops != 0 && symbol_access::is_bound_outside(symbols_, used, loops) ? 0 : list_level;
  }

  void enter(open_block<Ir>& opened) {
    const statement& owner = *opened.owner;
    const open_block<Ir>& outer = blocks_.back();
    symbol_access::enter(symbols_, owner);
    opened.crossed = boundary_of(ir_, owner);
    opened.contents.strongest = own_effect(ir_, owner);
    if (!opened.crossed) return;
    const auto decides = [&](name used) {
      if (level_of(used) > opened.test_level) opened.test_level = level_of(used);
    };
    if (opened.crossed == boundary::branch) {
      opened.sort = detail::sort_of(ir_, owner);
      for_each_name(ir_, ir_.operands(owner), decides);
    } else {
      opened.loop_level = level() + 1;
      symbol_access::facts_of(symbols_).enter(owner, opened.position);
      if (const auto operand = entry_operand(ir_, owner)) {
        for_each_name(ir_, std::span(&*operand, 1), decides);
      }
    }
    const chance entered = chance_of_entry(ir_, owner);
    if (entered == chance::always) {
      opened.certain_from = outer.certain_from;
      opened.testable_from = outer.testable_from;
    } else if (entered == chance::perhaps &&
               condition_builder<Ir>::can_test(symbols_, owner, opened.position)) {
      // Without `&&`, a test cannot take in those of the blocks around it.
      const std::size_t joined = lists<Ir, ops::logical_and> ? outer.testable_from : level();
      opened.testable_from = opened.test_level > joined ? opened.test_level : joined;
    }
  }

  // Joins the test of the block at level `at` to that of the blocks around it.
  test extend(const test& outer, std::size_t at, std::size_t place, std::vector<statement>& made) {
    open_block<Ir>& block = blocks_[at];
    auto& failed = blocks_[at - 1].failed;
    if (!failed || failed->level > place) failed = {{}, place};
    builder<Ir> out(ir_);
    condition_builder<Ir> conditions(symbols_, out);
    const std::size_t known_cases = failed->test.count;
    const test own = conditions.runs(*block.owner, block.position, failed->test);
    if (failed->test.count != known_cases) failed->level = place;
    block.guard = {conditions.both(outer, own), place};
    for (statement& next : out.take()) {
      code_summary summary;
      add_mentions(next, summary);
      made.push_back(next);
      settle(std::move(next), place, summary);
    }
    return block.guard->test;
  }

  const Ir& ir_;
  symbol_table<Ir>& symbols_;
  std::vector<open_block<Ir>> blocks_;
  graft::detail::flat_map<name, std::size_t> levels_;
};

}  // namespace graft::block::detail
