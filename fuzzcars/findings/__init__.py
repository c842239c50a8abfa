"""The one place where faults are grouped, counted, checked again and judged."""
