// Puts back the macros that push_macros.hpp hid.

#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("Status")
#pragma pop_macro("forever")
