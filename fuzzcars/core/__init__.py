"""What every layer shares: errors, files, formats, targets and records."""
