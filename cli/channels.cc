// TENSORGATE_CHANNELS lists descriptors in pairs, for requests and for replies.
// Each pair carries one request at a time. Both are made of fields, each a
// little-endian u64 length and that many bytes; a number is decimal text.
//
//   "list" URL                     root start revision is_complete COUNT files
//   "find" URL PATH                one file: path size sha256 git_hash
//   "read" URL PATH OFFSET LENGTH  the bytes
//
// Before its result, a reply has a status code of Abseil's. If that is not
// zero, a message follows instead.
#include "cli/channels.h"

#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <initializer_list>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace tensorgate::cli {
namespace {

using Fields = std::initializer_list<std::string_view>;
using Length = std::array<uint8_t, sizeof(uint64_t)>;
static_assert(std::endian::native == std::endian::little);

// After a failure it stays broken, and gives only empty fields.
class Channel {
 public:
  Channel(int requests, int replies) : requests_(requests), replies_(replies) {}

  bool is_broken() const { return is_broken_; }

  void Send(Fields fields) {
    std::string message;
    for (const std::string_view field : fields) {
      const auto length = std::bit_cast<Length>(uint64_t{field.size()});
      absl::StrAppend(&message, AsText(length), field);
    }
    Transfer(write, requests_, AsBytes(message));
  }

  void ReceiveInto(MutableByteSpan out) {
    is_broken_ |= ReceiveLength() != out.size();
    Transfer(read, replies_, out);
  }

  std::string ReceiveText() {
    constexpr uint64_t kLongest = 1 << 20;
    const uint64_t length = ReceiveLength();
    is_broken_ |= length > kLongest;
    std::string text(is_broken_ ? 0 : length, '\0');
    Transfer(read, replies_, std::span(text));
    return text;
  }

  uint64_t ReceiveNumber() {
    uint64_t number = 0;
    is_broken_ |= !absl::SimpleAtoi(ReceiveText(), &number);
    return number;
  }

  RemoteFile ReceiveFile() {
    return {ReceiveText(), ReceiveNumber(), ReceiveText(), ReceiveText()};
  }

 private:
  uint64_t ReceiveLength() {
    Length length = {};
    Transfer(read, replies_, MutableByteSpan(length));
    return std::bit_cast<uint64_t>(length);
  }

  template <typename Call, typename Byte>
  void Transfer(Call call, int descriptor, std::span<Byte> bytes) {
    while (!bytes.empty() && !is_broken_) {
      const ssize_t done = call(descriptor, bytes.data(), bytes.size());
      if (done > 0) bytes = bytes.subspan(done);
      is_broken_ = done == 0 || (done < 0 && errno != EINTR);
    }
  }

  int requests_;
  int replies_;
  bool is_broken_ = false;
};

class Channels {
 public:
  explicit Channels(std::vector<Channel> channels)
      : idle_(std::move(channels)) {}

  // Null if the environment lists none.
  static std::shared_ptr<Channels> FromEnvironment() {
    const char* listed = std::getenv("TENSORGATE_CHANNELS");
    if (listed == nullptr) return nullptr;
    std::vector<Channel> channels;
    for (const std::string_view pair : absl::StrSplit(listed, ',')) {
      const std::pair<std::string_view, std::string_view> ends =
          absl::StrSplit(pair, ':');
      int requests = 0;
      int replies = 0;
      if (!absl::SimpleAtoi(ends.first, &requests) ||
          !absl::SimpleAtoi(ends.second, &replies))
        return nullptr;
      channels.emplace_back(requests, replies);
    }
    return std::make_shared<Channels>(std::move(channels));
  }

  absl::Status Ask(Fields request, absl::FunctionRef<void(Channel&)> receive) {
    Channel channel = Take();
    channel.Send(request);
    const auto code = static_cast<absl::StatusCode>(channel.ReceiveNumber());
    absl::Status status;
    if (code == absl::StatusCode::kOk) {
      receive(channel);
    } else {
      status = {code, channel.ReceiveText()};
    }
    const std::scoped_lock lock(mutex_);
    idle_.push_back(channel);
    freed_.notify_one();
    return channel.is_broken()
               ? absl::UnavailableError("the process that fetches has stopped")
               : status;
  }

 private:
  Channel Take() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [this] { return !idle_.empty(); });
    const Channel channel = idle_.back();
    idle_.pop_back();
    return channel;
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<Channel> idle_;
};

class ChannelTransport final : public Transport {
 public:
  ChannelTransport(std::shared_ptr<Channels> channels, std::string url)
      : channels_(std::move(channels)), url_(std::move(url)) {}

  absl::StatusOr<RemoteListing> List() override {
    RemoteListing listing;
    absl::Status status = channels_->Ask({"list", url_}, [&](Channel& in) {
      listing = {.root = in.ReceiveText(),
                 .start = in.ReceiveText(),
                 .revision = in.ReceiveText(),
                 .is_complete = in.ReceiveNumber() != 0};
      for (uint64_t left = in.ReceiveNumber(); left > 0 && !in.is_broken();
           --left)
        listing.files.push_back(in.ReceiveFile());
    });
    if (!status.ok()) return status;
    return listing;
  }

  absl::StatusOr<RemoteFile> Find(const std::string& path) override {
    RemoteFile file;
    absl::Status status = channels_->Ask(
        {"find", url_, path}, [&](Channel& in) { file = in.ReceiveFile(); });
    if (!status.ok()) return status;
    return file;
  }

  absl::Status Read(const std::string& path, uint64_t offset,
                    MutableByteSpan out) override {
    return channels_->Ask(
        {"read", url_, path, absl::StrCat(offset), absl::StrCat(out.size())},
        [out](Channel& in) { in.ReceiveInto(out); });
  }

 private:
  const std::shared_ptr<Channels> channels_;
  const std::string url_;
};

}  // namespace

std::shared_ptr<Transport> TransportByChannels(std::string url) {
  static const auto& channels = *new auto(Channels::FromEnvironment());
  if (channels == nullptr) return nullptr;
  return std::make_shared<ChannelTransport>(channels, std::move(url));
}

}  // namespace tensorgate::cli
