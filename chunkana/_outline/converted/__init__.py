"""What a converter lost or added, found from the evidence of the whole document. Few documents need it."""
