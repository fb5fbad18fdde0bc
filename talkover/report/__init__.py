"""Results for people to read: self-contained HTML pages."""
