// Runs the fuzz targets without libFuzzer: on each find, on each seed, and on each seed cut short.
// usage: fuzz_replay FOLDER, which holds seeds/TARGET/ and finds/TARGET/
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "fuzz/target.hpp"

namespace fuzz {
namespace {

using target = bool(std::string_view bytes);

constexpr std::size_t cuts_in_a_seed = 8;

// Names the file first, as a target aborts on a failure.
std::string announce_and_read(const std::filesystem::path& file) {
  support::report(file.string());
  std::ifstream stream(file, std::ios::binary);
  require(stream.is_open(), "the file can be read");
  return {std::istreambuf_iterator<char>(stream), {}};
}

void replay(const std::filesystem::path& folder, std::string_view name, target& accepts) {
  std::size_t refused = 0;
  for (const auto& seed : std::filesystem::directory_iterator(folder / "seeds" / name)) {
    const std::string bytes = announce_and_read(seed);
    require(accepts(bytes), "a seed is accepted");
    for (std::size_t cut = 0; cut < cuts_in_a_seed; ++cut) {
      if (!accepts(bytes.substr(0, bytes.size() * cut / cuts_in_a_seed))) ++refused;
    }
  }
  require(refused != 0, "some seed is refused when it is cut short", name);

  const std::filesystem::path finds = folder / "finds" / name;
  if (!std::filesystem::exists(finds)) return;
  for (const auto& find : std::filesystem::directory_iterator(finds)) {
    const bool bad = find.path().filename().string().starts_with("refused-");
    require(accepts(announce_and_read(find)) != bad, "a find is refused only if its name says so");
  }
}

}  // namespace
}  // namespace fuzz

int main(int argc, char** argv) {
  if (argc != 2) {
    support::report("usage: fuzz_replay FOLDER");
    return support::exit_usage;
  }
  fuzz::replay(argv[1], "blocks", fuzz::blocks_target);
  fuzz::replay(argv[1], "graph", fuzz::graph_target);
  fuzz::replay(argv[1], "lambda", fuzz::lambda_target);
  fuzz::replay(argv[1], "simplify", fuzz::simplify_target);
}
