"""The fixed limits, in characters unless they say otherwise. docs/limits.md explains each."""

# How far away front matter, math, `:::` and raw HTML may close, and how long a setext heading
# or a table's header row may be. It bounds what a stream has to hold for a stray opener.
REACH = 100_000
HTML_TABLE_REACH = 10_000_000

MAX_NESTING = 32  # levels of quotes and lists; deeper markers are text
MAX_TITLE = 300
MAX_TABLE_HEADER = 2_000
MAX_LEAD_IN = 200
MAX_FRONT_MATTER_VALUES = 100_000  # with aliases expanded
MAX_FRONT_MATTER_DEPTH = 64  # levels
MAX_STRETCH = 8  # a chunk sized in tokens holds at most this many times the characters of typical text
MAX_FRONT_MATTER_VALUE = 2_000  # a longer one is not copied into every record
