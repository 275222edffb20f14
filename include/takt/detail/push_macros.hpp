// Hides the macros of other libraries that would break a public header, or one that it includes.
// Every public header includes this first and pop_macros.hpp last, so neither has an include guard.

// windows.h
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

// Xlib
#pragma push_macro("Status")
#undef Status

// Qt
#pragma push_macro("forever")
#undef forever
