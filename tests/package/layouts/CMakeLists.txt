# For a build with stand_ins/ on the include path, which has to cover takt too.
add_program(wide_types takt::takt)
