"""From a text to the spans of its rules and terminals."""
