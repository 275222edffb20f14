#pragma once

// The macros with everyday names that a game's source file may have before it includes takt. The
// real headers are used where they exist, and stand-ins elsewhere.

// libstdc++ removes min and max when its first header is included, which would prove nothing.
#include <cstddef>

// NOLINTBEGIN
#if __has_include(<windows.h>)
#include <windows.h>
#else
#define near
#define far
#define pascal
#define IN
#define OUT
#define OPTIONAL
#define CONST const
#define ERROR 0
#define DELETE 0x00010000L
#define INFINITE 0xFFFFFFFF
#define interface struct
#define Yield()
#endif
#ifndef small
#define small char
#endif
#ifndef min
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#endif

#if __has_include(<X11/Xlib.h>)
#include <X11/Xlib.h>
#else
#define Status int
#define Bool int
#define True 1
#define False 0
#define None 0L
#define Success 0
#define Always 2
#define Above 0
#define Below 1
#define Complex 0
#endif

// Qt
#define forever for (;;)
#define foreach(item, items) for (item : items)
#define signals public
#define slots
#define emit
// NOLINTEND
