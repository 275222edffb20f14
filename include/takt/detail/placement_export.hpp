#pragma once

// TAKT_PLACEMENT_API marks what the placement library exports. The build defines the DLL macros.
#if defined(TAKT_PLACEMENT_DLL_EXPORTS)
#define TAKT_PLACEMENT_API __declspec(dllexport)
#elif defined(TAKT_DLL)
#define TAKT_PLACEMENT_API __declspec(dllimport)
#elif defined(__GNUC__)
#define TAKT_PLACEMENT_API __attribute__((visibility("default")))
#else
#define TAKT_PLACEMENT_API
#endif
