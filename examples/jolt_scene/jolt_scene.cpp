#include "jolt_scene.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <bit>

namespace jolt_scene {
namespace {

constexpr JPH::uint max_bodies = 8192;
constexpr JPH::uint max_contacts = 4 * max_bodies;
constexpr JPH::uint scratch_bytes = 48 * 1024 * 1024;

/// Everything is in one layer, and collides with everything.
class OneLayer final : public JPH::BroadPhaseLayerInterface {
 public:
  [[nodiscard]] JPH::uint GetNumBroadPhaseLayers() const override { return 1; }
  [[nodiscard]] JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer) const override {
    return JPH::BroadPhaseLayer{0};
  }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
  [[nodiscard]] const char* GetBroadPhaseLayerName(JPH::BroadPhaseLayer) const override {
    return "all";
  }
#endif
};

JPH::BodyCreationSettings body_at(const JPH::Shape* shape, double x, double y, double z) {
  const JPH::RVec3 position{static_cast<JPH::Real>(x), static_cast<JPH::Real>(y),
                            static_cast<JPH::Real>(z)};
  return {shape, position, JPH::Quat::sIdentity(), JPH::EMotionType::Dynamic, 0};
}

JPH::Body& add(JPH::PhysicsSystem& physics, const JPH::BodyCreationSettings& settings) {
  JPH::BodyInterface& bodies = physics.GetBodyInterface();
  JPH::Body& body = *bodies.CreateBody(settings);
  bodies.AddBody(body.GetID(), JPH::EActivation::Activate);
  return body;
}

void add_floor(JPH::PhysicsSystem& physics) {
  JPH::BodyCreationSettings floor = body_at(new JPH::BoxShape({200, 1, 200}), 0, -1, 0);
  floor.mMotionType = JPH::EMotionType::Static;
  add(physics, floor);
}

void add_pyramid(JPH::PhysicsSystem& physics, int size) {
  const JPH::RefConst<JPH::Shape> box = new JPH::BoxShape(JPH::Vec3::sReplicate(0.5F));
  for (int level = 0; level < size; ++level) {
    const int side = size - level;
    for (int x = 0; x < side; ++x) {
      for (int z = 0; z < side; ++z) {
        add(physics, body_at(box, 1.1 * (x + level / 2.0), level + 0.5, 1.1 * (z + level / 2.0)));
      }
    }
  }
  JPH::BodyCreationSettings ball = body_at(new JPH::SphereShape(1.5F), -3, 2, size / 2.0);
  ball.mLinearVelocity = {25, 0, 1};
  add(physics, ball);
}

void add_rain(JPH::PhysicsSystem& physics, int size) {
  const JPH::RefConst<JPH::Shape> sphere = new JPH::SphereShape(0.2F);
  for (int x = 0; x < size; ++x) {
    for (int z = 0; z < size; ++z) {
      JPH::BodyCreationSettings drop = body_at(sphere, x, 2 + (x * 7 + z * 3) % 11, z);
      drop.mLinearVelocity = {static_cast<float>(size - 2 * x), -60,
                              static_cast<float>(size - 2 * z)};
      drop.mMotionQuality = JPH::EMotionQuality::LinearCast;
      drop.mRestitution = 0.3F;
      add(physics, drop);
    }
  }
}

void add_chains(JPH::PhysicsSystem& physics, int size) {
  const JPH::RefConst<JPH::Shape> box = new JPH::BoxShape({0.4F, 0.15F, 0.15F});
  for (int chain = 0; chain < size; ++chain) {
    JPH::Body* previous = &JPH::Body::sFixedToWorld;
    for (int place = 0; place < size; ++place) {
      JPH::Body& link = add(physics, body_at(box, place, 1 + chain % 4, chain));
      JPH::PointConstraintSettings joint;
      joint.mPoint1 = joint.mPoint2 = link.GetPosition() - JPH::Vec3{0.5F, 0, 0};
      physics.AddConstraint(joint.Create(*previous, link));
      previous = &link;
    }
  }
}

}  // namespace

Library::Library() {
  JPH::RegisterDefaultAllocator();
  JPH::Factory::sInstance = new JPH::Factory;
  JPH::RegisterTypes();
}

Library::~Library() {
  JPH::UnregisterTypes();
  delete JPH::Factory::sInstance;
  JPH::Factory::sInstance = nullptr;
}

struct Scene::World {
  OneLayer layers;
  JPH::ObjectVsBroadPhaseLayerFilter any_layer;
  JPH::ObjectLayerPairFilter any_pair;
  JPH::TempAllocatorImpl scratch{scratch_bytes};
  JPH::PhysicsSystem physics;
};

Scene::Scene(Layout layout, int size) : world_(std::make_unique<World>()) {
  JPH::PhysicsSystem& physics = world_->physics;
  physics.Init(max_bodies, 0, max_contacts, max_contacts, world_->layers, world_->any_layer,
               world_->any_pair);
  add_floor(physics);
  switch (layout) {
    case Layout::pyramid:
      add_pyramid(physics, size);
      break;
    case Layout::rain:
      add_rain(physics, size);
      break;
    case Layout::chains:
      add_chains(physics, size);
      break;
  }
  physics.OptimizeBroadPhase();
}

Scene::~Scene() = default;

bool Scene::step(JPH::JobSystem& jobs) {
  return world_->physics.Update(1.0F / 60, 1, &world_->scratch, &jobs) ==
         JPH::EPhysicsUpdateError::None;
}

std::vector<std::uint32_t> Scene::state() const {
  std::vector<std::uint32_t> bits;
  const auto append = [&](JPH::Vec3 vector) {
    for (const float part : {vector.GetX(), vector.GetY(), vector.GetZ()}) {
      bits.push_back(std::bit_cast<std::uint32_t>(part));
    }
  };
  JPH::BodyIDVector ids;
  world_->physics.GetBodies(ids);
  const JPH::BodyInterface& bodies = world_->physics.GetBodyInterface();
  for (const JPH::BodyID id : ids) {
    append(JPH::Vec3{bodies.GetPosition(id)});
    append(bodies.GetRotation(id).GetXYZ());
    append(bodies.GetLinearVelocity(id));
    append(bodies.GetAngularVelocity(id));
  }
  return bits;
}

}  // namespace jolt_scene
