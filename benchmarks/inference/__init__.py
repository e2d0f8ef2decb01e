"""Whether the tests, dates and intervals are right as often as they claim."""
