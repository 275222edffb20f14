#pragma once

// TAKT_API marks what the core library exports. The build defines the two TAKT_DLL macros.
#if defined(TAKT_DLL_EXPORTS)
#define TAKT_API __declspec(dllexport)
#elif defined(TAKT_DLL)
#define TAKT_API __declspec(dllimport)
#elif defined(__GNUC__)
#define TAKT_API __attribute__((visibility("default")))
#else
#define TAKT_API
#endif
