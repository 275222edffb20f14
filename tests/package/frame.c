// Frames from C: the workers move the entities, and Render then draws them. docs/c.md quotes this.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <takt/takt.h>

enum { entities = 10000, frames = 10 };

typedef struct World {
  int position[entities];
  int velocity[entities];
  long drawn;
  takt_thread* render;
} World;

static void check(takt_result result) {
  if (result == TAKT_OK) return;
  fprintf(stderr, "%s\n", takt_last_error());
  exit(EXIT_FAILURE);
}

static void require(int holds, const char* promise) {
  if (holds) return;
  fprintf(stderr, "Expected: %s\n", promise);
  exit(EXIT_FAILURE);
}

static void steer(void* data, size_t begin, size_t end, size_t slot) {
  World* world = data;
  (void)slot;
  for (size_t i = begin; i < end; ++i) world->velocity[i] += 1;
}

static void move(void* data, size_t begin, size_t end, size_t slot) {
  World* world = data;
  (void)slot;
  for (size_t i = begin; i < end; ++i) world->position[i] += world->velocity[i];
}

static void draw(void* data) {
  World* world = data;
  require(takt_thread_is_current(world->render), "Render's task runs on Render");
  world->drawn = 0;
  for (size_t i = 0; i < entities; ++i) world->drawn += world->position[i];
}

static void load(void* data) {
  World* world = data;
  for (size_t i = 0; i < entities; ++i) world->position[i] = 1;
}

static void load_and_draw(takt_scheduler* scheduler, takt_thread* render, World* world) {
  takt_task* loaded;
  takt_task* drawn;
  check(takt_launch(scheduler, TAKT_OPTIONS(takt_task_options, .name = "load"), NULL, 0, load,
                    world, &loaded));
  check(takt_thread_launch(render, NULL, &loaded, 1, draw, world, &drawn));
  takt_task_release(loaded);
  check(takt_task_wait(drawn));
  takt_task_release(drawn);
}

static void play(takt_scheduler* scheduler, takt_thread* render, World* world) {
  const takt_use steers[] = {{TAKT_WRITES_EACH, world->velocity, sizeof world->velocity}};
  const takt_use moves[] = {{TAKT_READS_EACH, world->velocity, sizeof world->velocity},
                            {TAKT_WRITES_EACH, world->position, sizeof world->position}};
  const takt_use draws[] = {{TAKT_READS, world->position, sizeof world->position}};
  takt_graph* graph;
  check(takt_graph_create(scheduler, &graph));
  check(takt_graph_add_for(graph, NULL, steers, 1, entities, steer, world, NULL));
  check(takt_graph_add_for(graph, NULL, moves, 2, entities, move, world, NULL));
  check(takt_graph_add_on(graph, render, NULL, draws, 1, draw, world, NULL));

  for (int i = 0; i < frames; ++i) {
    takt_frame* frame;
    takt_task* run;
    check(takt_frame_begin(scheduler, "frame", 0, &frame));
    check(takt_graph_launch(graph, NULL, NULL, 0, &run));
    check(takt_task_wait(run));
    takt_task_release(run);
    takt_frame_end(frame);
  }
  takt_graph_destroy(graph);
}

int main(void) {
  static World world;
  takt_scheduler* scheduler;
  takt_thread* render;
  check(takt_scheduler_create(TAKT_DEFAULT_WORKERS, NULL, &scheduler));
  check(takt_thread_create(scheduler, "Render", NULL, &render));
  check(takt_thread_start(render));

  world.render = render;
  load_and_draw(scheduler, render, &world);
  require(world.drawn == entities, "Render sees every entity loaded");
  play(scheduler, render, &world);
  require(world.drawn == entities * (1 + frames * (frames + 1) / 2), "Render sees every move");

  require(takt_thread_start(render) == TAKT_REFUSED && strstr(takt_last_error(), "Render") != NULL,
          "the library's exceptions arrive as codes");

  takt_thread_destroy(render);
  takt_scheduler_destroy(scheduler);
  return EXIT_SUCCESS;
}
