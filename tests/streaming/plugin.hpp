#pragma once

#include <string>
#include <takt/takt.hpp>

namespace takt::test {

/// What the host lends to the plug-in. All of it outlasts the plug-in.
struct Host {
  Scheduler& scheduler;
  NamedThread& render;
  Pipe& disk;  // its one place is taken, so what is queued there stays
  TaskGroup& group;
  PerThread<std::string>& texts;
  Event later;  // triggered once the plug-in has gone
};

/// The plug-in's `run`. All its tasks have ended when it returns, and it gives how many ran.
using PluginEntry = int (*)(const Host&);

}  // namespace takt::test
