// What the names of the seeds in corpus/profiles cannot say.
#include "validators/pickle/profiles/profiles.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/pickle/reader.h"
#include "rapidcheck/gtest.h"
#include "tests/pickle/opcodes.h"
#include "tests/torch/checkpoints.h"
#include "validators/pickle/interpolation.h"
#include "validators/pickle/policy.h"

namespace tensorgate::opcodes {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::SizeIs;

constexpr char kRidge[] = "sklearn.linear_model._ridge.Ridge";

std::string ProfileSeed(std::string_view name) {
  return Seed(absl::StrCat("profiles/", name, ".pkl"));
}

std::vector<Finding> FindingsOf(const std::string& file, std::string_view rule,
                                const OpenOptions& options = {}) {
  std::vector<Finding> findings = CheckString(file, options).findings;
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.rule->id != rule;
  });
  return findings;
}

TEST(ProfilesTest, MessagesNameTheClassAndTheCause) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"pickle-profile.estimator", "uses the profile scikit-learn"},
      {"object-state.tree_child",
       "an object from sklearn.tree._tree.Tree has the child index 3 at node 0 "
       "of 3"},
      {"object-state.csr_negative_index",
       "csr_matrix has -1 among its indices, which must be less than 2"},
      {"object-state.philox", "a position outside its buffer of 4 words"},
      {"unchecked-state.svc_own_kernel",
       "SVC has a kernel of its own, so its state was not checked"},
      {"pickle-global.estimator_memory",
       "see the attribute \"memory\"; the profile scikit-learn does not cover "
       "that; if you trust it, pass --allow-global "
       "sklearn.linear_model._ridge.Ridge"},
      {"pickle-global.estimator_holds_path",
       "Ridge holds the result of pathlib.PosixPath"},
      {"pickle-configuration.node",
       R"("_target_" names "os.getcwd", which Hydra would import)"},
      {"pickle-configuration.lightning", "which Lightning would import"},
      {"pickle-line-ends.two_imports",
       "CRLF, so Python cannot import collections.OrderedDict"},
  };
  for (const auto& [name, message] : cases)
    EXPECT_THAT(Said(ProfileSeed(name)), HasSubstr(message)) << name;
}

TEST(ProfilesTest, NotesEachProfileOnce) {
  const std::vector<Finding> notes = FindingsOf(
      Pickle(List({New(kRidge), New("sklearn.svm._classes.LinearSVC"),
                   Global("builtins.int")})),
      "pickle-profile");
  ASSERT_THAT(notes, SizeIs(2));
  EXPECT_EQ(notes[0].count, 1);
  EXPECT_THAT(notes[1].message, EndsWith("python"));
}

TEST(ProfilesTest, ChangedLineEndsAreTheOnlyFinding) {
  EXPECT_EQ(Outcome(ProfileSeed("pickle-line-ends.then_misuse")),
            "invalid: pickle-line-ends");
}

TEST(ProfilesTest, WithoutProfilesTheirNamesAreUnlisted) {
  for (const std::string_view name :
       {"pickle-profile.estimator", "pickle-global.estimator_memory",
        "object-state.csr_index"}) {
    EXPECT_EQ(Outcome(ProfileSeed(name), {.profiles = false}),
              "unsafe: pickle-global")
        << name;
  }
}

TEST(ProfilesTest, AnAdmittedNameHasNoTermsAndNoChecks) {
  const OpenOptions options{
      .allow_globals = {kRidge, "scipy.sparse._csr.csr_matrix"}};
  for (const std::string_view name :
       {"pickle-profile.estimator", "pickle-global.estimator_memory",
        "pickle-global.estimator_called", "pickle-global.estimator_as_value",
        "pickle-global.estimator_holds_path", "object-state.csr_index"})
    EXPECT_EQ(Outcome(ProfileSeed(name), options), "ok: pickle-admitted")
        << name;
}

TEST(ProfilesTest, ArraysOfOtherLibrariesAreReadWhateverTheVerdict) {
  const auto wrapped = [](std::string_view helper, const std::string& last) {
    return Call(helper,
                {Global("numpy._core.multiarray._reconstruct"),
                 Tuple({Global("numpy.ndarray"), Ints({0}), Bytes("b")}),
                 Tuple({Int(1), Ints({2, 3}), NumpyDType("f4"), kTrue,
                        Bytes(Floats())}),
                 last});
  };
  const Values names = {"jax._src.array._reconstruct_array",
                        "dill._dill._create_array", "ml_dtypes.bfloat16"};
  const std::string bfloat16 = Build(
      Call("numpy.dtype", {Global(names[2]), kFalse, kTrue}),
      Tuple({Int(3), Text("<"), kNone, kNone, kNone, Int(2), Int(2), Int(64)}));
  const std::string file = Pickle(Dict(
      {Text("jax"), wrapped(names[0], Dict({})), Text("dill"),
       wrapped(names[1], kNone), Text("half"),
       NumpyArray(bfloat16, {2}, Bytes(Pack<uint16_t>({0x3FC0, 0xC000})))}));
  const std::pair<OpenOptions, std::string_view> cases[] = {
      {{}, "ok: pickle-profile"},
      {{.profiles = false}, "unsafe: pickle-global"},
      {{.allow_globals = names}, "ok: pickle-admitted"},
  };
  for (const auto& [options, outcome] : cases) {
    EXPECT_EQ(Outcome(file, options), outcome);
    EXPECT_EQ(Listing(file, options),
              "jax=0,2,4,1,3,5 dill=0,2,4,1,3,5 half=1.5,-2");
  }
}

TEST(ProfilesTest, ManyUnknownClassesAreOneFinding) {
  Values names;
  Values objects = {New(kRidge)};
  for (int i = 0; i < 20; ++i) {
    names.push_back(absl::StrCat("my.Layer", i));
    objects.insert(objects.end(), 2, New(names.back()));
  }
  const std::string file = Pickle(List(objects));
  const std::vector<Finding> findings = FindingsOf(file, "pickle-global");
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(findings[0].message, HasSubstr("import 20 names"));
  EXPECT_THAT(findings[0].message, HasSubstr("my.Layer11 and 8 others;"));
  EXPECT_EQ(findings[0].globals, names);
  EXPECT_EQ(Outcome(file, {.allow_globals = findings[0].globals}),
            "ok: pickle-admitted pickle-profile");
}

TEST(ProfilesTest, AFindingCarriesTheGlobalThatItIsAbout) {
  const auto globals = [](const std::string& file, std::string_view rule) {
    return FindingsOf(file, rule).at(0).globals;
  };
  EXPECT_THAT(globals(Getcwd(), "pickle-dangerous-global"),
              ElementsAre("os.getcwd"));
  for (const std::string_view name :
       {"pickle-global.estimator_memory", "pickle-global.estimator_as_value"})
    EXPECT_THAT(globals(ProfileSeed(name), "pickle-global"),
                ElementsAre(kRidge));
  // A name that was cut short would admit another.
  EXPECT_THAT(
      globals(Pickle(Global("my." + std::string(1000, 'a'))), "pickle-global"),
      ElementsAre());
}

// The rules that fire where the format has declared my.Entry.
std::set<std::string_view> JudgeDeclared(const std::string& value) {
  const std::string bytes = Pickle(value);
  const MemorySource source(AsBytes(bytes));
  Budget budget(Limits{});
  Arena arena;
  pickle::Graph graph;
  Must(pickle::Reader(source, 0, source.size(), graph, arena, budget).Next());
  pickle::Meanings meanings(graph);
  Findings findings;
  const OpenOptions options{.profiles = false};
  pickle::Policy policy(meanings, options, budget, findings);
  policy.Declare(
      "my", "Entry",
      {.role = pickle::Role::kInstance, .new_object = "", .fields = "n:i ."});
  Must(policy.Check({}));
  std::set<std::string_view> ids;
  for (const Finding& finding : findings.list()) ids.insert(finding.rule->id);
  return ids;
}

TEST(ProfilesTest, ADeclaredGlobalNeedsNoProfileAndKeepsItsTerms) {
  const auto entry = [](const std::string& value) {
    return Build(New("my.Entry"), Dict({Text("n"), value}));
  };
  EXPECT_THAT(JudgeDeclared(entry(Int(1))), ElementsAre());
  EXPECT_THAT(JudgeDeclared(entry(kNone)), ElementsAre("pickle-misuse"));
  EXPECT_THAT(JudgeDeclared(Call("my.Entry")), ElementsAre("pickle-misuse"));
  EXPECT_THAT(JudgeDeclared(New("my.Other")), ElementsAre("pickle-global"));
  EXPECT_THAT(JudgeDeclared(Call("builtins.set")), ElementsAre());
  EXPECT_EQ(Outcome(Pickle(entry(Int(1)))), "unsafe: pickle-global");
}

// The first row of a name wins, so a later one's terms would be lost unseen.
TEST(ProfilesTest, NoRowIsShadowed) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const pickle::Profile* profile : pickle::AllProfiles()) {
    for (const pickle::Row& row : profile->rows) {
      for (const std::string_view module : absl::StrSplit(row.modules, ' ')) {
        for (const std::string_view name : absl::StrSplit(row.names, ' ')) {
          EXPECT_TRUE(seen.emplace(module, name).second &&
                      pickle::FindSymbol(module, name).profile == profile)
              << module << "." << name;
        }
      }
    }
  }
}

std::string Integers(const std::vector<int64_t>& values) {
  return NumpyArray(NumpyDType("i8"), {std::ssize(values)},
                    Bytes(Pack(values)));
}

// Whether native code may be handed the object. Any third outcome is a failure.
bool IsSound(const std::string& value) {
  const FileReport report = CheckString(Pickle(value));
  if (report.verdict == Verdict::kOk) return true;
  if (std::ranges::count(test::RuleIds(report), "object-state") == 0)
    ADD_FAILURE() << Said(Pickle(value));
  return false;
}

// A number that is not from 0 to `end` - 1.
int64_t Outside(int64_t end) {
  return *rc::gen::oneOf(rc::gen::element<int64_t>(-2, end, INT64_MIN,
                                                   INT64_MAX, int64_t{1} << 32),
                         rc::gen::inRange<int64_t>(end, end + 1000));
}

int64_t Below(int64_t end) {
  return *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, end));
}

struct Tree {
  // Left child, right child and feature, for each node.
  std::vector<int64_t> cells;
  int64_t width = 0;
  int64_t depth = 0;

  int64_t nodes() const { return std::ssize(cells) / 3; }

  std::string Pickled() const {
    const Values names = {Text("left_child"), Text("right_child"),
                          Text("feature")};
    Values fields;
    for (int64_t i = 0; i < 3; ++i) {
      fields.push_back(names[i]);
      fields.push_back(Tuple({NumpyDType("i8"), Int(8 * i)}));
    }
    const std::string record =
        Build(Call("numpy.dtype", {Text("V24"), kFalse, kTrue}),
              Tuple({Int(3), Text("|"), kNone, Tuple(names), Dict(fields),
                     Int(24), Int(1), Int(16)}));
    return Build(
        Call("sklearn.tree._tree.Tree", {Int(width), Integers({1}), Int(1)}),
        Dict({Text("max_depth"), Int(depth), Text("node_count"), Int(nodes()),
              Text("nodes"),
              NumpyArray(record, {nodes()}, Bytes(Pack(cells)))}));
  }
};

// Splits leaves in any order, as scikit-learn's best-first builder does.
Tree RandomTree() {
  Tree tree{.cells = {-1, -1, -2}, .width = 1 + Below(9)};
  std::vector<int64_t> depths = {0};
  for (int64_t tries = 1 + Below(40); tries > 0; --tries) {
    const int64_t node = Below(tree.nodes());
    if (tree.cells[3 * node] != -1) continue;
    tree.cells[3 * node] = tree.nodes();
    tree.cells[3 * node + 1] = tree.nodes() + 1;
    tree.cells[3 * node + 2] = Below(tree.width);
    tree.cells.insert(tree.cells.end(), {-1, -1, -2, -1, -1, -2});
    depths.resize(depths.size() + 2, depths[node] + 1);
  }
  tree.depth = std::ranges::max(depths);
  return tree;
}

RC_GTEST_PROP(ProfilesTest, ATreePassesUntilAWalkCouldLeaveIt, ()) {
  const Tree tree = RandomTree();
  RC_ASSERT(IsSound(tree.Pickled()));

  int64_t split = Below(tree.nodes());
  while (tree.cells[3 * split] == -1) --split;
  const auto with = [&](int64_t field, int64_t value) {
    Tree changed = tree;
    changed.cells[3 * split + field] = value;
    return changed.Pickled();
  };
  RC_ASSERT(!IsSound(with(Below(2), Outside(tree.nodes()))));
  RC_ASSERT(!IsSound(with(Below(2), Below(split + 1))));
  RC_ASSERT(!IsSound(with(2, Outside(tree.width))));
  RC_ASSERT(!IsSound(Tree{tree.cells, tree.width, tree.depth - 1}.Pickled()));
}

std::string Matrix(int64_t columns, const std::vector<int64_t>& pointers,
                   const std::vector<int64_t>& indices) {
  return Build(New("scipy.sparse._csr.csr_matrix"),
               Dict({Text("_shape"), Ints({std::ssize(pointers) - 1, columns}),
                     Text("data"), Integers(indices), Text("indices"),
                     Integers(indices), Text("indptr"), Integers(pointers)}));
}

RC_GTEST_PROP(ProfilesTest, AMatrixPassesUntilAnIndexLeavesIt, ()) {
  const int64_t columns = 1 + Below(20);
  std::vector<int64_t> pointers = {0};
  std::vector<int64_t> indices = {Below(columns)};
  for (int64_t rows = 1 + Below(20); rows > 0; --rows) {
    for (int64_t entries = Below(4); entries > 0; --entries)
      indices.push_back(Below(columns));
    pointers.push_back(std::ssize(indices));
  }
  RC_ASSERT(IsSound(Matrix(columns, pointers, indices)));

  const auto moved = [](std::vector<int64_t> values, int64_t end) {
    values[Below(std::ssize(values))] = Outside(end);
    return values;
  };
  RC_ASSERT(!IsSound(Matrix(columns, pointers, moved(indices, columns))));
  RC_ASSERT(!IsSound(
      Matrix(columns, moved(pointers, std::ssize(indices) + 1), indices)));
}

TEST(ProfilesTest, ReadsEveryPieceOfALongArray) {
  constexpr int64_t kEntries = 100'000;
  std::vector<int64_t> indices(kEntries);
  EXPECT_TRUE(IsSound(Matrix(1, {0, kEntries}, indices)));
  for (const size_t place : {0, 32'768, 32'769, 99'999}) {
    indices[place] = 1;
    EXPECT_FALSE(IsSound(Matrix(1, {0, kEntries}, indices))) << place;
    indices[place] = 0;
  }
}

// A text in OmegaConf's grammar, and what is known from building it.
struct Interpolated {
  std::string text;
  bool may_call_unlisted = false;
  bool has_computed_name = false;
};

void AppendInterpolated(int depth, Interpolated& out) {
  for (int64_t parts = 1 + Below(3); parts > 0; --parts) {
    const int64_t form = Below(depth == 0 ? 2 : 6);
    if (form < 2) {
      out.text += form == 0 ? *rc::gen::element<const char*>("a", " ", "b:c")
                            : "${a.b}";
      continue;
    }
    out.text += "${";
    if (form < 4) {
      out.text += *rc::gen::element<const char*>("now:", " oc.env :", "hydra:");
    } else if (form == 4) {
      out.text += *rc::gen::element<const char*>(
          "eval:", "oc.decode:", "oc.envy:", "${a}:", "now${a}:");
      out.may_call_unlisted = true;
    } else {
      out.text += "a.${b}}";
      out.has_computed_name = true;
      continue;
    }
    AppendInterpolated(depth - 1, out);
    out.text += "}";
  }
}

RC_GTEST_PROP(ProfilesTest, AnInterpolationPassesIfItsResolversAreListed, ()) {
  Interpolated model;
  AppendInterpolated(static_cast<int>(Below(4)), model);
  RC_LOG() << model.text;
  const bool passes = pickle::HasOnlyHarmlessResolvers(model.text);
  if (model.may_call_unlisted) {
    RC_ASSERT(!passes);
  } else if (!model.has_computed_name || !absl::StrContains(model.text, ':')) {
    RC_ASSERT(passes);
  }
}

}  // namespace
}  // namespace tensorgate::opcodes
