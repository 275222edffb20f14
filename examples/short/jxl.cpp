// libjxl on takt: a library that asks its host for a blocking loop.

#include <jxl/decode.h>
#include <jxl/encode.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <takt/takt.hpp>
#include <vector>

namespace {

JxlParallelRetCode run_on_takt(void* runner, void* jxl, JxlParallelRunInit init,
                               JxlParallelRunFunction item, std::uint32_t begin,
                               std::uint32_t end) {
  takt::Scheduler& scheduler = *static_cast<takt::Scheduler*>(runner);
  const std::size_t threads = static_cast<std::size_t>(scheduler.workers()) + 1;
  if (const JxlParallelRetCode error = init(jxl, threads)) return error;
  const takt::LoopOptions options{.name = "jxl", .grain = 1, .max_slots = threads};
  takt::parallel_for_chunks(scheduler, options, end - begin, [&](takt::Chunk chunk) {
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      item(jxl, begin + static_cast<std::uint32_t>(i), chunk.slot);
    }
  });
  return 0;
}

using Bytes = std::vector<std::uint8_t>;

// libjxl works on squares of 256 pixels, so this makes four items.
constexpr std::uint32_t width = 1024;
constexpr std::uint32_t height = 32;
constexpr JxlPixelFormat rgb{3, JXL_TYPE_UINT8, JXL_NATIVE_ENDIAN, 0};

/// Without loss. Gives nothing if it fails.
Bytes encode(takt::Scheduler& scheduler, const Bytes& pixels) {
  JxlEncoder* const encoder = JxlEncoderCreate(nullptr);
  JxlEncoderSetParallelRunner(encoder, run_on_takt, &scheduler);

  JxlBasicInfo info;
  JxlEncoderInitBasicInfo(&info);
  info.xsize = width;
  info.ysize = height;
  info.uses_original_profile = JXL_TRUE;
  JxlEncoderSetBasicInfo(encoder, &info);
  JxlColorEncoding colours;
  JxlColorEncodingSetToSRGB(&colours, JXL_FALSE);
  JxlEncoderSetColorEncoding(encoder, &colours);
  JxlEncoderFrameSettings* const settings = JxlEncoderFrameSettingsCreate(encoder, nullptr);
  JxlEncoderSetFrameLossless(settings, JXL_TRUE);
  JxlEncoderAddImageFrame(settings, &rgb, pixels.data(), pixels.size());
  JxlEncoderCloseInput(encoder);

  Bytes file(2 * pixels.size());
  std::uint8_t* next = file.data();
  std::size_t room = file.size();
  const bool succeeded = JxlEncoderProcessOutput(encoder, &next, &room) == JXL_ENC_SUCCESS;
  JxlEncoderDestroy(encoder);
  file.resize(succeeded ? file.size() - room : 0);
  return file;
}

Bytes decode(takt::Scheduler& scheduler, const Bytes& file) {
  JxlDecoder* const decoder = JxlDecoderCreate(nullptr);
  JxlDecoderSetParallelRunner(decoder, run_on_takt, &scheduler);
  JxlDecoderSubscribeEvents(decoder, JXL_DEC_FULL_IMAGE);
  JxlDecoderSetInput(decoder, file.data(), file.size());

  Bytes pixels(std::size_t{width} * height * rgb.num_channels);
  if (JxlDecoderProcessInput(decoder) == JXL_DEC_NEED_IMAGE_OUT_BUFFER) {
    JxlDecoderSetImageOutBuffer(decoder, &rgb, pixels.data(), pixels.size());
    JxlDecoderProcessInput(decoder);
  }
  JxlDecoderDestroy(decoder);
  return pixels;
}

}  // namespace

int main() {
  Bytes image(std::size_t{width} * height * rgb.num_channels);
  for (std::size_t i = 0; i < image.size(); ++i) image[i] = static_cast<std::uint8_t>(i * i / 999);

  for (const int workers : {0, 1, 3}) {
    takt::Scheduler scheduler{{.workers = workers}};
    const auto survives = [&] { return decode(scheduler, encode(scheduler, image)) == image; };
    if (!survives()) return 1;

    const takt::Task<bool> in_task = scheduler.launch(survives);
    in_task.wait_for(takt::Duration::forever());  // Leaves the task to a worker, if there is one.
    if (!in_task.get()) return 1;
    std::printf("the image came back whole with %d workers\n", workers);
  }
}
