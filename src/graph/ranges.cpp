#include "graph/ranges.hpp"

#include <algorithm>
#include <array>

#include "base/cpu.hpp"
#include "base/tuning.hpp"
#include "parallel/plan.hpp"

namespace takt::detail {

// What the items cost in the last run, stretch by stretch, fitted to the present count. Items keep
// their indices, and new ones are taken to be average.
class RangeTable::Profile {
 public:
  struct Stretch {
    std::size_t begin;
    std::size_t end;
    double cost_per_item;

    [[nodiscard]] double cost_within(std::size_t from, std::size_t to) const noexcept {
      return cost_per_item * static_cast<double>(std::min(end, to) - std::max(begin, from));
    }
    [[nodiscard]] double cost() const noexcept { return cost_within(begin, end); }
  };

  // NOLINTNEXTLINE(*-member-init): only the stretches that it adds are read
  Profile(const RangeTable& table, std::size_t items) noexcept {
    std::size_t begin = 0;
    for (const Range& range : table.ranges_.first(table.size_)) {
      if (begin == std::min(range.end, items)) break;
      add({begin, std::min(range.end, items),
           static_cast<double>(range.cost) / static_cast<double>(range.end - begin)});
      begin = std::min(range.end, items);
    }
    if (begin != items) add({begin, items, begin == 0 ? 0 : cost_ / static_cast<double>(begin)});
  }

  [[nodiscard]] std::span<const Stretch> stretches() const noexcept {
    return std::span{stretches_}.first(size_);
  }
  [[nodiscard]] double cost() const noexcept { return cost_; }

 private:
  void add(const Stretch& stretch) noexcept {
    stretches_[size_++] = stretch;
    cost_ += stretch.cost();
  }

  std::array<Stretch, tuning::most_ranges + 1> stretches_;
  std::size_t size_ = 0;
  double cost_ = 0;
};

namespace {

std::size_t grains_in(const RangeTable::Request& request) noexcept {
  return request.items == 0 ? 1 : (request.items - 1) / request.grain + 1;
}

// The boundary between grains that is nearest to item `at`. Where ranges are `width` items or so,
// and that is many grains, it keeps the items of a vector or a cache line together.
std::size_t boundary_near(const RangeTable::Request& request, double at, double width) noexcept {
  const auto grain = static_cast<double>(request.grain);
  const bool is_wide = width >= grain * 4 * LoopPlan::alignment;
  const std::size_t step = is_wide ? request.grain * LoopPlan::alignment : request.grain;
  const double steps = at / static_cast<double>(step) + 0.5;
  const std::size_t last = (request.items - 1) / step;
  return steps >= static_cast<double>(last) + 1
             ? request.items
             : std::min(static_cast<std::size_t>(steps), last) * step;
}

// Divides a weight into ranges, with an equal share for each thread's stripe. Within a stripe they
// shrink steadily, so that threads which meet at its end finish close together.
class Taper {
 public:
  Taper(double weight, std::size_t ranges, std::size_t threads) noexcept
      : per_stripe_(std::max<std::size_t>(ranges / threads, 1)),
        stripes_left_(std::min(ranges, threads)),
        steps_(per_stripe_),
        step_(2 * weight / static_cast<double>(stripes_left_ * per_stripe_ * (per_stripe_ + 1))),
        end_(size()) {}

  // Of the present range.
  [[nodiscard]] double size() const noexcept { return step_ * static_cast<double>(steps_); }
  [[nodiscard]] double end() const noexcept { return end_; }
  [[nodiscard]] bool is_last() const noexcept { return stripes_left_ == 1 && steps_ == 1; }

  void advance() noexcept {
    if (--steps_ == 0) {
      steps_ = per_stripe_;
      --stripes_left_;
    }
    end_ += size();
  }

 private:
  std::size_t per_stripe_;
  std::size_t stripes_left_;
  std::size_t steps_;
  double step_;
  double end_;
};

}  // namespace

double RangeTable::cost_per_item() const noexcept {
  if (size_ == 0 || ranges_[size_ - 1].end == 0) return 0;
  double cost = 0;
  for (const Range& range : ranges_.first(size_)) cost += static_cast<double>(range.cost);
  return cost / static_cast<double>(ranges_[size_ - 1].end);
}

// Not inlined, so that its profile has left the stack when the loops run.
TAKT_SLOW_PATH void RangeTable::cut(const Request& request) noexcept {
  const Profile profile{*this, request.items};
  const std::size_t count = std::min({request.ranges, ranges_.size(), grains_in(request)});
  size_ = 0;
  open_.reset();
  if (profile.cost() > 0 && count < grains_in(request)) {
    cut_by_weight(request, count, profile);
  } else {
    cut_evenly(request, count);
  }
  if (size_ == 0 || ranges_[size_ - 1].end != request.items) ranges_[size_++].end = request.items;
  predict(request, profile);
}

// Each of these two leaves out the last range.
void RangeTable::cut_evenly(const Request& request, std::size_t count) noexcept {
  const double width = static_cast<double>(grains_in(request)) *
                       static_cast<double>(request.grain) / static_cast<double>(count);
  for (std::size_t cuts = 1; cuts < count; ++cuts)
    append(boundary_near(request, width * static_cast<double>(cuts), width));
}

// An item weighs its own cost plus the average. So the ranges follow the costs, and yet a stretch
// of cheap items is not left whole, in case it turns dear. A cost near the average counts as that,
// or noise would move the ends of the stripes, and with them items from one cache to another.
void RangeTable::cut_by_weight(const Request& request, std::size_t count,
                               const Profile& profile) noexcept {
  const double average = profile.cost() / static_cast<double>(request.items);
  const auto weight_of = [average](const Profile::Stretch& stretch) {
    const double ratio = stretch.cost_per_item / average;
    const bool is_usual = ratio < tuning::usual_cost_ratio && ratio * tuning::usual_cost_ratio > 1;
    return is_usual ? 2 : 1 + ratio;
  };
  double total = 0;
  for (const Profile::Stretch& stretch : profile.stretches())
    total += weight_of(stretch) * static_cast<double>(stretch.end - stretch.begin);

  Taper taper{total, count, request.threads};
  double before = 0;  // the weight of the earlier stretches
  for (const Profile::Stretch& stretch : profile.stretches()) {
    const double each = weight_of(stretch);
    const double after = before + each * static_cast<double>(stretch.end - stretch.begin);
    for (; !taper.is_last() && taper.end() < after; taper.advance()) {
      const double at = static_cast<double>(stretch.begin) + (taper.end() - before) / each;
      append(boundary_near(request, at, taper.size() / each));
    }
    before = after;
  }
}

void RangeTable::append(std::size_t end) noexcept {
  if (end > (size_ == 0 ? 0 : ranges_[size_ - 1].end)) ranges_[size_++].end = end;
}

// Any part of a dear stretch may hold the item that made it dear, so all its parts start early.
void RangeTable::predict(const Request& request, const Profile& profile) noexcept {
  const std::span<const Profile::Stretch> stretches = profile.stretches();
  // A loop of so few grains cannot be balanced by cutting it finer, but only by their order.
  const double ratio = grains_in(request) < tuning::loop_sample_ratio ? tuning::usual_cost_ratio
                                                                      : tuning::costly_item_ratio;
  const double least_per_item =
      ratio * profile.cost() / static_cast<double>(std::max<std::size_t>(request.items, 1));
  const double least_cost =
      profile.cost() / (tuning::costly_range_share * static_cast<double>(request.threads));
  std::array<std::uint16_t, tuning::most_ranges> early;  // NOLINT(*-member-init): filled below
  early_count_ = 0;
  longest_ = 0;
  auto stretch = stretches.begin();
  for (std::size_t at = 0, begin = 0; at < size_; begin = ranges_[at++].end) {
    Range& range = ranges_[at];
    double cost = 0;
    bool is_early = false;
    for (; stretch != stretches.end() && stretch->begin < range.end; ++stretch) {
      cost += stretch->cost_within(begin, range.end);
      is_early |= stretch->cost_per_item > least_per_item && stretch->cost() > least_cost;
      if (stretch->end > range.end) break;
    }
    range.cost = static_cast<float>(cost);
    range.is_claimed.store(false, relaxed);  // published as the pass opens
    longest_ = std::max(longest_, range.cost);
    if (is_early && request.threads > 1) early[early_count_++] = static_cast<std::uint16_t>(at);
  }
  std::ranges::sort(std::span{early}.first(early_count_), {},
                    [this](std::uint16_t at) { return -ranges_[at].cost; });
  for (std::size_t at = 0; at < early_count_; ++at) ranges_[at].early = early[at];
}

// Relaxed: a claim only divides the items.
bool RangeTable::Walk::next(Chunk& chunk) noexcept {
  while (const std::optional<std::size_t> index = next_index()) {
    const std::size_t at = *index;
    Range& range = table_->ranges_[at];
    if (range.is_claimed.load(relaxed) || range.is_claimed.exchange(true, relaxed)) continue;
    chunk.begin = at == 0 ? 0 : table_->ranges_[at - 1].end;
    chunk.end = range.end;
    claimed_ = &range;
    return true;
  }
  return false;
}

std::optional<std::size_t> RangeTable::Walk::next_index() noexcept {
  if (early_ < table_->early_count_) return table_->ranges_[early_++].early;
  while (next_ == end_) {
    if (part_ || are_parts_stripes_) tour_.close(part_.value_or(stripe_));
    part_ = tour_.choose(stripe_);
    if (!part_) return std::nullopt;
    next_ = table_->size_ * *part_ / parts_;
    end_ = table_->size_ * (*part_ + 1) / parts_;
  }
  return part_ ? --end_ : next_++;
}

}  // namespace takt::detail
