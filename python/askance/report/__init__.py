"""Self-contained HTML pages: `anomalies`, `regression` and `shift`, built from `page` blocks."""
