"""The fixed limits, in characters unless they say otherwise. docs/limits.md explains each."""

from typing import Final

# How far away front matter or math may close, and how long a setext heading or a table's header row may be.
# It bounds what a stream has to hold for a stray opener.
REACH: Final = 100_000
LONG_REACH: Final = 10_000_000  # the same for HTML tables, comments and scripts, which programs write
MAX_CONVERTED: Final = 10_000_000  # a longer document gets no pages and no recovered outline, which need it whole

MAX_NESTING: Final = 64  # containers, of which a list takes two for each level; deeper markers are text
MAX_TITLE: Final = 300
MAX_TABLE_HEADER: Final = 2_000
MAX_LEAD_IN: Final = 200
MAX_LINK_LABELS: Final = 10_000  # definitions
MAX_EXAMPLE_PAYLOAD: Final = 200  # a `data:` payload outside a link is an example up to this length
MAX_FRONT_MATTER_VALUES: Final = 100_000  # with aliases expanded
MAX_FRONT_MATTER_DEPTH: Final = 64  # levels
MAX_STRETCH: Final = 8  # a chunk sized in tokens holds at most this many times the characters of typical text
MAX_FRONT_MATTER_VALUE: Final = 2_000  # a longer one is not copied into every record
