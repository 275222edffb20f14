#include "placement/topology_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <fstream>
#include <optional>
#include <system_error>

namespace takt::detail {
namespace {

/// The value of an attribute in the text of one tag.
std::optional<std::string_view> attribute_of(std::string_view tag, const std::string& name) {
  for (const char blank : {' ', '\t', '\n'}) {
    const std::string start = blank + name + "=\"";
    if (const std::size_t at = tag.find(start); at != std::string_view::npos) {
      tag.remove_prefix(at + start.size());
      return tag.substr(0, tag.find('"'));
    }
  }
  return std::nullopt;
}

std::string_view tag_at(std::string_view xml, std::size_t at) {
  return xml.substr(at, xml.find('>', at) - at);
}

/// Some versions of hwloc, such as 2.9, crash on an object that has only some of its four sets.
std::optional<Malformed> find_missing_set(std::string_view xml) {
  for (std::size_t at = 0; (at = xml.find("<object", at)) != std::string_view::npos; ++at) {
    for (const std::string set : {"cpuset", "nodeset"}) {
      const std::string_view tag = tag_at(xml, at);
      if (!attribute_of(tag, set) || attribute_of(tag, "complete_" + set)) continue;
      const auto line = std::ranges::count(xml.substr(0, at), '\n') + 1;
      return Malformed{"the object on line " + std::to_string(line) + " has no complete_" + set};
    }
  }
  return std::nullopt;
}

}  // namespace

Parsed<std::string> read_topology_file(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  std::string xml;
  std::getline(file, xml, '\0');
  if (!file.is_open() || file.bad()) return Malformed{std::generic_category().message(errno)};
  if (!file.eof()) return Malformed{"it holds NUL bytes, as UTF-16 does, and hwloc XML is UTF-8"};

  // XML allows a byte order mark, CRLF and CR, but hwloc reads them only with its libxml2 plug-in.
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; xml.starts_with(mark))
    xml.erase(0, mark.size());
  if (xml.find('\n') != std::string::npos) std::erase(xml, '\r');
  std::ranges::replace(xml, '\r', '\n');

  // hwloc leaks the objects that it has begun when their text breaks off.
  if (xml.find("<topology") != std::string::npos && xml.find("</topology>") == std::string::npos)
    return Malformed{"it is cut short, before </topology>"};
  if (const std::optional<Malformed> missing = find_missing_set(xml)) return *missing;
  return xml;
}

std::string why_not_loaded(std::string_view xml, std::string_view hwloc_version) {
  const std::size_t at = xml.find("<topology");
  if (at == std::string_view::npos) return "it is not hwloc XML";
  const std::string format{attribute_of(tag_at(xml, at), "version").value_or("1.0")};
  const std::string hwloc = "hwloc " + std::string{hwloc_version};
  if (format.starts_with("1.") || format.starts_with("2."))
    return hwloc + " finds it damaged; run with HWLOC_XML_VERBOSE=1 to see where";
  return "its format is version " + format + ", which " + hwloc +
         " cannot read; save it with lstopo --export-xml-flags v2";
}

}  // namespace takt::detail
