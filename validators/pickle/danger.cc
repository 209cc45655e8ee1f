#include "validators/pickle/danger.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/slice.h"
#include "validators/pickle/allow_list.h"

namespace tensorgate::pickle {
namespace {

// Each name also covers everything inside it, so "os" covers "os.system".
constexpr struct {
  std::string_view danger;
  std::string_view names;
} kDangers[] = {
    {"run commands",
     "os posix nt subprocess _posixsubprocess commands popen2 pty "
     "platform.popen webbrowser pip venv ensurepip "
     "asyncio multiprocessing.util distutils setuptools "
     "torch.utils.collect_env"},
    {"run arbitrary code",
     "builtins.eval builtins.exec builtins.execfile builtins.compile "
     "builtins.apply builtins.__import__ "
     "builtins.breakpoint builtins.globals sys runpy importlib imp pkgutil "
     "pydoc code codeop pdb bdb timeit "
     "profile cProfile trace marshal types.CodeType types.FunctionType "
     "operator.attrgetter operator.methodcaller "
     "_operator.attrgetter _operator.methodcaller dill._dill._create_code "
     "dill._dill._create_function "
     "cloudpickle.cloudpickle._make_function numpy.testing torch.hub"},
    {"load native code",
     "ctypes _ctypes cffi numpy.ctypeslib torch.utils.cpp_extension"},
    {"unpickle more data",
     "pickle _pickle cPickle shelve dill.loads joblib.load numpy.load "
     "torch.load torch.serialization.load"},
    {"read or change files",
     "builtins.open builtins.file io.open io.FileIO _io.open _io.FileIO "
     "codecs.open shutil tempfile linecache"},
    {"reach the network",
     "socket _socket ssl http httplib urllib urllib2 urllib3 requests aiohttp "
     "httpx ftplib smtplib telnetlib"},
};

}  // namespace

std::string KnownDanger(const Global& global) {
  const std::string full = ModernName(global);
  for (const auto& [danger, names] : kDangers) {
    for (const std::string_view name : absl::StrSplit(names, ' ')) {
      if (full == name) return absl::StrCat("which can ", danger);
      if (full.starts_with(name) && ByteAt(full, name.size()) == '.')
        return absl::StrCat("from a module that can ", danger);
    }
  }
  return {};
}

}  // namespace tensorgate::pickle
