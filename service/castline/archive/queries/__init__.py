"""The questions that the archive answers. Each is asked of one cast, through a `Reading`."""
