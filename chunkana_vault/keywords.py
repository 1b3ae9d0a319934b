"""Words as SQLite's FTS5 should see them. Notes and queries go through the same steps."""

from chunkana.words import UNSPACED_RUN, folded, pairs, query_words

# Marks count as letters, or Indic words would fall apart.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"


def searchable(text: str) -> str:
    """Scripts without spaces are indexed as single characters and as pairs."""
    return UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} {pairs(run[0])} ", folded(text))


def match_expression(query: str) -> str:
    """Any of the query's words. Each is quoted, so nothing in a query is an operator."""
    return " OR ".join(f'"{word}"' for word in query_words(query))
