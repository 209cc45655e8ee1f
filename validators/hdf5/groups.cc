#include "validators/hdf5/groups.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/hdf5.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "tensorgate/text.h"

namespace tensorgate::hdf5 {
namespace {

using std::string_view_literals::operator""sv;

std::string Named(std::string_view path) {
  return path.empty() ? "the root group" : Quote(path);
}

// libhdf5 falls back on the copy if the root's own table does not load, and its
// versions before 1.8 use the copy for every group.
bool IsStale(const std::optional<SymbolTable>& cached, const Object& target) {
  return cached && target.symbol_table && cached != target.symbol_table;
}

// libhdf5 decides by the first kind that fits and ignores the other messages,
// while other readers decide in another order.
bool IsOfOneKind(const Object& object) {
  const bool is_group = object.symbol_table || object.has_link_info;
  if (object.symbol_table && object.has_link_info) return false;
  if (object.has_link_messages && !object.has_link_info) return false;
  if (is_group == object.type.has_value()) return false;
  if (object.space.has_value() != object.layout.has_value()) return false;
  return !is_group || !object.layout;
}

// libhdf5 lists a group by walking its tree, but finds a name by a binary
// search. That misses a link unless names rise, and each lies above the key
// before it and not above the key after it.
bool IsSearchable(const Object& group) {
  std::string_view previous;
  size_t next = 0;
  for (const GroupKey& key : group.keys) {
    for (; next < key.links_before; ++next) {
      if (group.links[next].name <= previous) return false;
      previous = group.links[next].name;
    }
    if (key.name < previous) return false;
    previous = key.name;
  }
  return true;
}

void ValidateLink(const Objects& objects, const Link& link,
                  std::string_view path, Findings& findings) {
  const auto report = [&](const Rule& rule, std::string_view predicate) {
    findings.Add(rule,
                 absl::StrCat("the link ", Quote(link.name), " in ",
                              Named(path), " ", predicate),
                 {link.declared_at});
  };
  // libhdf5 would resolve such a name as a path, to some other object.
  if (link.name.empty() || link.name == "." ||
      link.name.find_first_of("/\0"sv) != std::string_view::npos)
    report(rules::kHdf5Structure, "has a name that no path can hold");
  if (link.kind == Link::Kind::kExternal) {
    // libhdf5 opens the file as soon as a path goes through the link.
    report(rules::kHdf5OtherFile,
           absl::StrCat("is an external link to the file ", Quote(link.path)));
  } else if (link.kind == Link::Kind::kSoft) {
    report(rules::kHdf5SoftLink,
           absl::StrCat("is a soft link to ", Quote(link.path)));
  } else if (IsStale(link.cached, objects[link.object])) {
    report(rules::kHdf5Structure,
           "caches another symbol table than its group has");
  }
}

// libhdf5 finds the first of two with one name, and a dictionary of them all
// keeps the last.
template <typename Item>
void ValidateDistinct(const std::vector<Item>& items, std::string_view noun,
                      std::string_view path, Findings& findings) {
  if (items.size() < 2) return;
  absl::flat_hash_set<std::string_view> names;
  for (const Item& item : items) {
    if (names.insert(item.name).second) continue;
    findings.Add(rules::kDuplicateName,
                 absl::StrCat(Named(path), " has two ", noun, " named ",
                              Quote(item.name)),
                 {item.declared_at});
  }
}

}  // namespace

absl::Status ValidateSuperblock(const Superblock& superblock,
                                uint64_t file_size, Findings& findings) {
  // The family and multi drivers spread the addresses over several files.
  if (superblock.has_driver) {
    return Fault(rules::kHdf5OtherFile,
                 "the superblock asks for a file driver, which keeps the data "
                 "in other files",
                 {superblock.offset});
  }
  if (superblock.end > file_size)
    return Truncated("the HDF5 data", superblock.end - file_size, {file_size});
  if (superblock.offset > 0) {
    findings.Add(
        rules::kHdf5UserBlock,
        absl::StrCat("a user block of ", Count(superblock.offset, "byte"),
                     " comes before the HDF5 data"),
        {0});
  }
  if (superblock.end < file_size) {
    findings.Add(
        rules::kUnaccountedBytes,
        absl::StrCat(Count(file_size - superblock.end, "trailing byte"),
                     " after the HDF5 data"),
        {superblock.end});
  }
  return absl::OkStatus();
}

absl::Status ValidateRoot(const Superblock& superblock, const Object& root) {
  if (root.type) return Malformed("the root is not a group", root.offset);
  if (!IsStale(superblock.root.cached, root)) return absl::OkStatus();
  return Malformed(
      "the superblock caches another symbol table than the root group has",
      superblock.offset);
}

absl::Status ValidateObject(const Objects& objects, const Object& object,
                            std::string_view path, Findings& findings) {
  for (const Link& link : object.links)
    ValidateLink(objects, link, path, findings);
  ValidateDistinct(object.links, "links", path, findings);
  ValidateDistinct(object.attributes, "attributes", path, findings);
  for (const Attribute& attribute : object.attributes) {
    // A reference can lead to an object that no link does, or to another file.
    if (attribute.type.kind != Datatype::Kind::kOther) continue;
    findings.Add(NotRead(
        absl::StrCat("the ", attribute.type.class_name, " type of attribute ",
                     Quote(attribute.name), " of ", Named(path)),
        attribute.declared_at));
  }
  if (!object.not_read.ok()) return Within(Named(path), object.not_read);
  if (!IsOfOneKind(object)) {
    return Malformed(absl::StrCat(Named(path),
                                  " is not exactly one of a group, "
                                  "a dataset and a datatype"),
                     object.offset);
  }
  if (IsSearchable(object)) return absl::OkStatus();
  return Malformed(
      absl::StrCat("the B-tree of ", Named(path), " is out of order"),
      object.offset);
}

absl::Status ForEachPath(
    const Objects& objects, Budget& budget,
    absl::FunctionRef<absl::Status(std::string_view, size_t)> visit) {
  // Groups that share their members can have far more paths than bytes.
  constexpr uint64_t kWorkPerLink = 256;
  struct Step {
    size_t object;
    size_t next_link;
    size_t path_length;
  };
  RETURN_IF_ERROR(visit("", 0));
  std::vector<Step> steps = {{0, 0, 0}};
  std::vector<bool> is_on_path(objects.size());
  is_on_path[0] = true;
  std::string path;
  while (!steps.empty()) {
    Step& step = steps.back();
    const std::vector<Link>& links = objects[step.object].links;
    if (step.next_link == links.size()) {
      is_on_path[step.object] = false;
      steps.pop_back();
      continue;
    }
    const Link& link = links[step.next_link++];
    RETURN_IF_ERROR(ChargeWork(kWorkPerLink + link.name.size()));
    if (link.kind != Link::Kind::kHard) continue;
    const Place place{link.declared_at};
    RETURN_IF_ERROR(budget.Check(&Limits::max_depth, steps.size(),
                                 "the nesting of groups", place));
    RETURN_IF_ERROR(budget.Check(&Limits::max_name_bytes,
                                 step.path_length + link.name.size(),
                                 "the size of a path", place));
    path.resize(step.path_length);
    absl::StrAppend(&path, steps.size() > 1 ? "/" : "", link.name);
    // Keras and h5py's users walk groups by recursion.
    if (is_on_path[link.object]) {
      return Fault(rules::kHdf5Cycle,
                   absl::StrCat("the link ", Quote(path),
                                " leads back to a group that it lies in"),
                   place);
    }
    RETURN_IF_ERROR(visit(path, link.object));
    is_on_path[link.object] = true;
    steps.push_back({link.object, 0, path.size()});
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::hdf5
