#include "runtime/patched/fat_binary.h"

#include <dlfcn.h>

#include "runtime/observer/cubin.h"

namespace cusan::patched {
namespace {

using observer::Reader;

/// The layouts of the toolkit's fatbinary_section.h, and of the file that it points to.
struct Registration {
  static constexpr uint32_t kMagic = 0x466243B1;
  static constexpr uint32_t kLinked = 2;
  uint32_t magic;
  uint32_t version;
  const void* data;
  const void* const* parts;
};

struct Header {
  static constexpr uint32_t kMagic = 0xBA55ED50;
  uint32_t magic;
  uint16_t version;
  uint16_t headerSize;
  uint64_t size;
};

struct EntryHeader {
  static constexpr uint16_t kPtx = 1;
  static constexpr uint16_t kCubin = 2;
  uint16_t kind;
  uint16_t version;
  uint32_t headerSize;
  uint64_t size;
  uint32_t packedSize;
  uint32_t options;
  uint32_t codeVersion;
  uint32_t architecture;
  uint64_t name;
  uint64_t flags;
  uint64_t unused;
  uint64_t unpackedSize;
};

constexpr uint64_t kLz4 = 0x2000;
constexpr uint64_t kZstd = 0x8000;
constexpr uint64_t kSpecific = 0x100000;

template <typename T>
bool startsAs(const void* image) {
  // PTX may be shorter than the number.
  return std::strncmp(static_cast<const char*>(image), reinterpret_cast<const char*>(&T::kMagic), sizeof T::kMagic) ==
         0;
}

template <typename Function>
Function* findIn(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  return handle != nullptr ? reinterpret_cast<Function*>(dlsym(handle, name)) : nullptr;
}

}  // namespace

std::string FatBinary::Entry::unpack(std::string& failure) const {
  if ((flags & (kLz4 | kZstd)) == 0) return std::string(packed);
  const char* library = (flags & kZstd) != 0 ? "libzstd.so.1" : "liblz4.so.1";
  std::string bytes(unpackedSize, '\0');
  size_t size = 0;
  if ((flags & kZstd) != 0) {
    auto* decompress = findIn<size_t(char*, size_t, const char*, size_t)>(library, "ZSTD_decompress");
    if (decompress != nullptr) size = decompress(bytes.data(), bytes.size(), packed.data(), packed.size());
  } else if (auto* decompress = findIn<int(const char*, char*, int, int)>(library, "LZ4_decompress_safe")) {
    size = decompress(packed.data(), bytes.data(), static_cast<int>(packed.size()), static_cast<int>(bytes.size()));
  }
  if (size != 0 && size <= bytes.size()) return bytes;
  failure = std::string("its module is compressed, and ") + library + " is missing or cannot unpack it";
  return {};
}

std::optional<FatBinary> FatBinary::at(const void* image) {
  FatBinary found;
  if (startsAs<Registration>(image)) {
    const auto& registration = *static_cast<const Registration*>(image);
    if (registration.version == Registration::kLinked) found.parts_ = registration.parts;
    image = registration.data;
  }
  if (!startsAs<Header>(image)) return std::nullopt;
  Header header;
  std::memcpy(&header, image, sizeof header);
  found.bytes_ = {static_cast<const char*>(image) + header.headerSize, header.size};
  return found;
}

std::vector<FatBinary::Entry> FatBinary::entries() const {
  std::vector<Entry> found;
  for (std::string_view rest = bytes_; !rest.empty();) {
    const auto it = Reader(rest).take<EntryHeader>();
    if (it.headerSize < sizeof it || it.headerSize > rest.size() || it.size > rest.size() - it.headerSize) break;
    const std::string_view payload = rest.substr(it.headerSize, it.size);
    found.push_back({it.kind == EntryHeader::kPtx, it.kind == EntryHeader::kCubin, it.architecture,
                     (it.flags & kSpecific) != 0, it.flags,
                     it.packedSize != 0 ? payload.substr(0, it.packedSize) : payload, it.unpackedSize});
    rest.remove_prefix(it.headerSize + it.size);
  }
  return found;
}

std::optional<FatBinary::Entry> FatBinary::cubinFor(uint32_t architecture) const {
  std::optional<Entry> chosen;
  for (const Entry& entry : entries()) {
    const bool runs =
        entry.isCubin && entry.architecture <= architecture && entry.architecture / 10 == architecture / 10;
    if (runs && (!chosen || entry.rank() > chosen->rank())) chosen = entry;
  }
  return chosen;
}

std::vector<FatBinary> FatBinary::parts() const {
  if (parts_ == nullptr) return {*this};
  std::vector<FatBinary> found;
  for (const void* const* part = parts_; *part != nullptr; ++part) {
    if (const auto fatBinary = at(*part)) found.push_back(*fatBinary);
  }
  return found;
}

}  // namespace cusan::patched
