"""Japanese clinical notes: their labels, their headings, and what to do with labelled notes."""
