// Typed reads of the API's properties.

#pragma once

#include "expect.hpp"

#include <vector>

namespace cts {

// The two functions behind each enumeration of properties.
template <typename Property> struct Query;

#define CTS_QUERY(Property, Stem)                                                                  \
  template <> struct Query<Property> {                                                             \
    static constexpr auto Size = Stem##InfoSize;                                                   \
    static constexpr auto Value = Stem##Info;                                                      \
    static constexpr const char *SizeName = #Stem "InfoSize";                                      \
    static constexpr const char *ValueName = #Stem "Info";                                         \
  }
CTS_QUERY(ol_platform_info_t, olGetPlatform);
CTS_QUERY(ol_device_info_t, olGetDevice);
CTS_QUERY(ol_mem_info_t, olGetMem);
CTS_QUERY(ol_queue_info_t, olGetQueue);
CTS_QUERY(ol_event_info_t, olGetEvent);
CTS_QUERY(ol_symbol_info_t, olGetSymbol);
CTS_QUERY(olx_context_info_t, olxGetContext);
#undef CTS_QUERY

template <typename Object, typename Property> size_t infoSize(Object Of, Property Name) {
  size_t Size = 0;
  require(Query<Property>::Size(Of, Name, &Size), Query<Property>::SizeName);
  return Size;
}

// Reads a property, and checks that it has the size of `T`.
template <typename T, typename Object, typename Property> T info(Object Of, Property Name) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer to a struct.
  constexpr size_t Size = sizeof(T);
  EXPECT_EQ(infoSize(Of, Name), Size) << printed(Name);
  T Value{};
  require(Query<Property>::Value(Of, Name, Size, &Value), Query<Property>::ValueName);
  covered(printed(Name));
  return Value;
}

// Reads a string property, and checks that its size counts exactly one NUL.
template <typename Object, typename Property> std::string text(Object Of, Property Name) {
  std::string Value(infoSize(Of, Name), '?');
  require(Query<Property>::Value(Of, Name, Value.size(), Value.data()), Query<Property>::ValueName);
  EXPECT_EQ(Value.find('\0') + 1, Value.size()) << printed(Name);
  covered(printed(Name));
  return Value.substr(0, Value.find('\0'));
}

// Reads a property that is an array.
template <typename T, typename Object, typename Property>
std::vector<T> array(Object Of, Property Name) {
  size_t Count = infoSize(Of, Name) / sizeof(T);
  std::vector<T> Values(Count + 1);
  require(Query<Property>::Value(Of, Name, Values.size() * sizeof(T), Values.data()),
          Query<Property>::ValueName);
  covered(printed(Name));
  Values.resize(Count);
  return Values;
}

inline std::vector<ol_device_handle_t> allDevices() {
  std::vector<ol_device_handle_t> Devices;
  auto add = [](ol_device_handle_t Device, void *List) {
    static_cast<std::vector<ol_device_handle_t> *>(List)->push_back(Device);
    return true;
  };
  REQUIRE_OL(olIterateDevices(add, &Devices));
  return Devices;
}

inline ol_platform_handle_t platformOf(ol_device_handle_t Device) {
  return info<ol_platform_handle_t>(Device, OL_DEVICE_INFO_PLATFORM);
}

inline ol_device_type_t typeOf(ol_device_handle_t Device) {
  return info<ol_device_type_t>(Device, OL_DEVICE_INFO_TYPE);
}

inline bool isComplete(ol_event_handle_t Event) {
  return info<bool>(Event, OL_EVENT_INFO_IS_COMPLETE);
}

} // namespace cts
