#pragma once

#include "takt/detail/push_macros.hpp"

/// @file
/// Runs EnTT's systems and views on takt.

#include <cstddef>
#include <entt/entity/organizer.hpp>
#include <entt/entity/registry.hpp>
#include <tuple>
#include <utility>
#include <vector>

#include "takt/graph.hpp"
#include "takt/parallel_for.hpp"

namespace takt {

namespace detail {

template <class View>
using EnttComponents =
    decltype(std::declval<const View&>().get(std::declval<typename View::entity_type>()));

template <class F, class View>
concept TakesEntityAndComponents =
    entt::is_applicable_v<F&, decltype(std::tuple_cat(
                                  std::declval<std::tuple<typename View::entity_type>>(),
                                  std::declval<EnttComponents<View>>()))>;

template <class F, class View>
concept TakesComponents = entt::is_applicable_v<F&, EnttComponents<View>>;

}  // namespace detail

/// What `View::each` takes: a callable of the view's non-empty components, optionally preceded by
/// the entity.
template <class F, class View>
concept EnttViewBody =
    detail::TakesEntityAndComponents<F, View> || detail::TakesComponents<F, View>;

/// Adds the systems of `organizer` to `graph`, connected so that two run at once only if neither
/// writes what the other uses. Each launch then has the effect of running them one by one, in the
/// order in which they were registered.
///
/// It creates the storages and context variables that the systems ask for, so nothing else may use
/// `registry` meanwhile. The registry and the systems' names must outlive the graph.
/// @returns the systems' nodes in that order, to connect to others.
template <class Registry>
std::vector<Graph::Node> add_systems(Graph& graph, const entt::basic_organizer<Registry>& organizer,
                                     Registry& registry) {
  const auto systems = organizer.graph();
  std::vector<Graph::Node> nodes;
  nodes.reserve(systems.size());
  for (const auto& system : systems) {
    system.prepare(registry);
    nodes.push_back(graph.add(
        {.name = system.name()},
        [&registry, run = system.callback(), data = system.data()] { run(data, registry); }));
  }
  for (std::size_t from = 0; from < systems.size(); ++from) {
    for (const std::size_t to : systems[from].out_edges()) graph.connect(nodes[from], nodes[to]);
  }
  return nodes;
}

/// Like `view.each(body)`, but as a `parallel_for` over the view's leading storage.
///
/// The body may write to the components that it is given. Nobody may create or destroy an entity,
/// or add or remove one of the view's components, until the loop returns.
template <class Get, class Exclude, EnttViewBody<entt::basic_view<Get, Exclude>> F>
void parallel_each(Scheduler& scheduler, const LoopOptions& options,
                   const entt::basic_view<Get, Exclude>& view,
                   F&& body) {  // NOLINT(*-missing-std-forward): called in place
  const auto* const leading = view.handle();
  if (leading == nullptr) return;
  parallel_for(scheduler, options, leading->size(), [&](std::size_t i) {
    const auto entity = leading->data()[i];
    if (entity == entt::tombstone || !view.contains(entity)) return;
    if constexpr (detail::TakesEntityAndComponents<F, entt::basic_view<Get, Exclude>>) {
      std::apply(body, std::tuple_cat(std::tuple{entity}, view.get(entity)));
    } else {
      std::apply(body, view.get(entity));
    }
  });
}
/// @overload
template <class Get, class Exclude, EnttViewBody<entt::basic_view<Get, Exclude>> F>
void parallel_each(Scheduler& scheduler, const entt::basic_view<Get, Exclude>& view, F&& body) {
  parallel_each(scheduler, {}, view, std::forward<F>(body));
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
