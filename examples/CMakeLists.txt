# The examples, one folder each.
