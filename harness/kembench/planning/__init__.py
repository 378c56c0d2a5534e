"""From a selection of variants to a plan, its shards and its forecast."""
