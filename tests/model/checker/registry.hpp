#pragma once

#include <cstdint>

namespace takt::model {

/// A small concurrent program, named for the promise that it checks. Defining one registers it.
struct Model {
  Model(const char* promise, std::uint64_t count, void (*program)()) noexcept;

  const char* name;
  std::uint64_t executions;
  void (*body)();
};

}  // namespace takt::model

/// Defines a model. An ordinary run tries `executions` of it.
#define MODEL(subject, promise, executions)                                               \
  void promise();                                                                         \
  const ::takt::model::Model promise##_model{#subject "." #promise, executions, promise}; \
  void promise()
